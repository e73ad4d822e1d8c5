#include <algorithm>
#include <cmath>

#include <lapsrl/models/shared_features.hpp>

namespace lapsrl::detail {
namespace {

/// In shared deviations. Base rates of a few in a thousand are common.
constexpr double intercept_std = 2.5;

Index wrapped(Index weight) {
  return weight < SharedFeatures::longest_tail ? weight : weight % SharedFeatures::longest_tail;
}

}  // namespace

SharedFeatures::SharedFeatures(const EnvSpec& spec, const Priors& priors) : priors_(priors) {
  const Index entries = spec.observation_space.dimension();
  arm_.first = entries - spec.arm_features;
  dilution_ = 1 / std::sqrt(static_cast<double>(std::max<Index>(arm_.first, 1)));
  // The arm's come first, as only they tell arms apart.
  for (const auto& [side, end] : {std::pair(&arm_, entries), {&context_, arm_.first}}) {
    for (Index j = side->first; j < end; ++j) {
      const Index categories = spec.categories.empty() ? 0 : spec.categories[j];
      const bool in_head = categories == 0 && head_ < longest_head;
      side->slots.push_back({side->width, categories > 0, in_head ? head_++ : -1});
      side->width = std::min(side->width + std::max<Index>(categories, 1), Index{1} << 40);
    }
    side->tail = own_;
    if (std::ranges::count(side->slots, -1, &Slot::head) > 0) own_ += side->width;
  }
  if (!priors.interactions) return;
  const Index count = std::min(context_.width, longest_tail) * std::min(arm_.width, longest_tail);
  products_in_head_ = spec.categories.empty() && head_ + count <= longest_head;
  Index& end = products_in_head_ ? head_ : own_;
  products_ = std::exchange(end, end + count);
}

Index SharedFeatures::size(Index arms) const {
  return head_ + std::min(own_ + arms * (1 + context_.width), longest_tail);
}

void SharedFeatures::read(const Side& side, const double* context, ScoreRow& row) const {
  side.present.clear();
  const double* next = context + side.first;
  for (const Slot& slot : side.slots) {
    const double entry = *next++;
    if (entry == 0) continue;
    const auto [feature, value] = side.present.emplace_back(
        slot.is_code ? ScoreRow::Entry{slot.start + static_cast<Index>(entry) - 1, 1}
                     : ScoreRow::Entry{slot.start, entry});
    if (slot.head >= 0) {
      row.head[slot.head] = priors_.shared * value;
    } else {
      row.tail.push_back({wrapped(side.tail + feature), priors_.shared * value});
    }
  }
}

void SharedFeatures::lay_out(const double* context, Index arm, ArmScore& score) const {
  ScoreRow& row = score.row;
  row.head.setZero(head_);
  row.head[0] = intercept_std * priors_.shared;
  row.tail.clear();
  read(arm_, context, row);
  read(context_, context, row);
  for (Index k = 0; priors_.interactions && k < std::ssize(context_.present); ++k) {
    const Index first = products_ + wrapped(context_.present[k].weight) * wrapped(arm_.width);
    const double factor = priors_.shared * dilution_ * context_.present[k].value;
    for (const auto [feature, value] : arm_.present) {
      if (products_in_head_) {
        row.head[first + feature] = factor * value;
      } else {
        row.tail.push_back({wrapped(first + feature), factor * value});
      }
    }
  }
  score.shared = std::ssize(row.tail);
  const Index own = own_ + arm * (1 + context_.width);
  row.tail.push_back({wrapped(own), priors_.own});
  for (const auto [feature, value] : context_.present)
    row.tail.push_back({wrapped(own + 1 + feature), priors_.own * dilution_ * value});
}

}  // namespace lapsrl::detail
