#include <algorithm>
#include <cmath>
#include <utility>

#include <lapsrl/models/bandits/shared_features.hpp>

namespace lapsrl::detail {

SharedFeatures::SharedFeatures(const EnvSpec& spec, bool interactions)
    : interactions_(interactions) {
  const Index first_of_arm = spec.observation_space.dimension() - spec.arm_features;
  Index entry = 0;
  for (const ContextColumn& column : spec.context_columns()) {
    Side& side = entry < first_of_arm ? context_ : arm_;
    if (spec.is_number(entry, column)) {
      side.numbers.push_back(entry);
    } else {
      side.texts.push_back({entry, column.one_hot, column.is_common});
    }
    entry += column.entries();
  }
  for (Side* side : {&context_, &arm_}) {
    side->width = std::ssize(side->numbers);
    for (Text& text : side->texts) {
      text.start = side->width;
      const Index categories = text.one_hot > 0 ? text.one_hot : spec.categories[text.entry];
      side->width = std::min(side->width + std::min(categories, longest_tail), Index{1} << 30);
    }
  }
  const auto columns = static_cast<double>(
      std::ssize(context_.numbers) + std::ranges::count(context_.texts, false, &Text::is_common));
  dilution_ = 1 / std::sqrt(std::max(columns, 1.0));
  const auto factors = [](const Side& own, const Side& other) {
    const auto even_share = static_cast<Index>(std::sqrt(most_number_products));
    const Index others = std::clamp<Index>(std::ssize(other.numbers), 1, even_share);
    return std::min<Index>(std::ssize(own.numbers), most_number_products / others);
  };
  context_.factors = factors(context_, arm_);
  arm_.factors = factors(arm_, context_);

  Index next = 1;
  const auto take = [&](Index count) { return std::exchange(next, next + count); };
  context_.first_group = take(context_.parts());
  arm_.first_group = take(arm_.parts());
  first_product_group_ = take(interactions ? context_.parts() * arm_.parts() : 0);
  first_own_group_ = next;
  spreads_.by_group.setOnes(groups());

  next = 1;
  // The arm's come first, as only they tell arms apart.
  for (Side* side : {&arm_, &context_}) side->first_number = take(std::ssize(side->numbers));
  number_products_ = take(interactions ? context_.factors * arm_.factors : 0);
  dense_ = next;
  for (Side* side : {&arm_, &context_})
    side->first_text = take(side->width - std::ssize(side->numbers));
  const bool has_text = !context_.texts.empty() || !arm_.texts.empty();
  text_products_ = take(interactions && has_text ? context_.width * arm_.width : 0);
  own_ = next;
}

Index SharedFeatures::size(Index arms) const {
  return std::min(own_ + arms * (1 + context_.width), head() + longest_tail);
}

bool SharedFeatures::is_dense(Index group) const {
  return group == 0 || group == context_.first_group || group == arm_.first_group ||
         (interactions_ && group == first_product_group_);
}

Index SharedFeatures::wrapped(Index weight) const {
  return weight < head() + longest_tail ? weight : head() + (weight - head()) % longest_tail;
}

void SharedFeatures::Side::read(const double* context) const {
  present.clear();
  for (Index k = 0; k < std::ssize(numbers); ++k) {
    if (context[numbers[k]] != 0) present.push_back({k, 0, context[numbers[k]]});
  }
  for (Index part = 1; part < parts(); ++part) {
    const Text& text = texts[part - 1];
    const double* values = context + text.entry;
    if (text.one_hot == 0 && *values != 0)
      present.push_back({text.start + (static_cast<Index>(*values) - 1) % longest_tail, part, 1});
    for (Index k = 0; k < text.one_hot; ++k) {
      if (values[k] != 0) present.push_back({text.start + k, part, values[k]});
    }
  }
}

const std::vector<SharedFeatures::Feature>& SharedFeatures::Side::fold() const {
  if (factors == std::ssize(numbers)) return present;
  folded.resize(factors);
  for (Index k = 0; k < factors; ++k) folded[k] = {k, 0, 0};
  for (const Feature& feature : present) {
    if (feature.part == 0) {
      folded[feature.number % factors].value += feature.value;
    } else {
      folded.push_back(feature);
    }
  }
  std::erase_if(folded, [](const Feature& feature) { return feature.value == 0; });
  return folded;
}

void SharedFeatures::for_each_shared(const double* context, auto visit) const {
  visit(0, 0, 1.0);
  for (const Side* side : {&arm_, &context_}) {
    side->read(context);
    for (const auto [number, part, value] : side->present) {
      const Index first =
          part == 0 ? side->first_number : side->first_text - std::ssize(side->numbers);
      visit(first + number, side->first_group + part, value);
    }
  }
  if (interactions_) {
    const std::vector<Feature>& of_arm = arm_.fold();
    for (const Feature& x : context_.fold()) {
      if (context_.is_common(x.part)) continue;
      for (const Feature& z : of_arm) {
        const Index weight = x.part == 0 && z.part == 0
                                 ? number_products_ + x.number * arm_.factors + z.number
                                 : text_products_ + x.number * arm_.width + z.number;
        visit(weight, first_product_group_ + x.part * arm_.parts() + z.part,
              dilution_ * x.value * z.value);
      }
    }
  }
}

void SharedFeatures::for_each_own(Index arm, auto visit) const {
  const Index own = own_ + arm * (1 + context_.width);
  visit(own, first_own_group_, 1.0);
  for (const auto [number, part, value] : context_.present) {
    if (!context_.is_common(part))
      visit(own + 1 + number, first_own_group_ + 1 + part, dilution_ * value);
  }
}

void SharedFeatures::lay_out(const double* context, Index arm, ArmScore& score) const {
  ScoreRow& row = score.row;
  const Index first_in_tail = head();
  row.head.setZero(first_in_tail);
  row.tail.clear();
  const auto place = [&](Index weight, Index group, double value) {
    if (weight < first_in_tail) {
      row.head[weight] = spread(group, arm) * value;
    } else {
      row.tail.push_back({wrapped(weight) - first_in_tail, spread(group, arm) * value});
    }
  };
  for_each_shared(context, place);
  score.shared = std::ssize(row.tail);
  lay_out_own(arm, score);
}

void SharedFeatures::lay_out_own(Index arm, ArmScore& score) const {
  score.row.tail.resize(score.shared);
  for_each_own(arm, [&](Index weight, Index group, double value) {
    score.row.tail.push_back({wrapped(weight) - head(), spread(group, arm) * value});
  });
}

void SharedFeatures::list_uses(const double* context, Index arm, std::vector<Use>& uses) const {
  uses.clear();
  const auto note = [&](Index weight, Index group, double /*value*/) {
    uses.push_back({wrapped(weight), group});
  };
  for_each_shared(context, note);
  for_each_own(arm, note);
}

}  // namespace lapsrl::detail
