#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <lapsrl/agents/live/live_arms.hpp>
#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/limits.hpp>
#include <lapsrl/core/text/phrases.hpp>

namespace lapsrl::detail {

void check_live_features(const FeatureEncoding& encoding,
                         const Eigen::Ref<const Vector>& features) {
  if (features.cwiseAbs().sum() <= limits::observed_value) return;
  for (Index j = 0; j < features.size(); ++j) {
    if (std::abs(features[j]) <= limits::observed_value) continue;
    throw InputError(
        fmt::format("the feature {} is {}, but must be finite and at most {:.2} in size",
                    quote(encoding.feature_names()[j]), features[j], limits::observed_value));
  }
}

LiveArms::LiveArms(BanditProblem problem)
    : problem_(std::move(problem)), active_(Offer::all(problem_.spec().action_space.count())) {
  for (const Index arm : active_.arms) numbers_.emplace(problem_.arms[arm], arm);
  for (const Point& features : problem_.arm_features)
    check_live_features(problem_.arm_encoding, features.vector());
}

Index LiveArms::find(std::string_view name) const {
  const auto found = numbers_.find(name);
  return found != numbers_.end() ? found->second : -1;
}

Index LiveArms::find_active(std::string_view name) const {
  const Index arm = find(name);
  if (arm < 0)
    throw InputError(
        fmt::format("{} is not an arm. {}", quote(name), suggest(name, problem_.arms)));
  if (active_.position(arm) < 0)
    throw InputError(fmt::format("the arm {} is retired", quote(name)));
  return arm;
}

void LiveArms::add(std::string name, const Record& description,
                   const std::function<void()>& accept) {
  const Index arm = std::ssize(problem_.arms);
  limits::arms.check("arms", static_cast<double>(arm + 1));
  if (find(name) >= 0) throw OptionError("arms", fmt::format("has {} twice", quote(name)));
  problem_.add_arm(name, description);
  const bool has_features = problem_.arm_encoding.size() > 0;
  try {
    if (has_features)
      check_live_features(problem_.arm_encoding, problem_.arm_features.back().vector());
    accept();
  } catch (...) {
    problem_.arms.pop_back();
    if (has_features) problem_.arm_features.pop_back();
    throw;
  }
  numbers_.emplace(std::move(name), arm);
  active_.arms.push_back(arm);
  is_described_ = false;
}

void LiveArms::retire(std::string_view name) {
  active_.arms.erase(active_.arms.begin() + active_.position(find_active(name)));
  is_described_ = false;
}

void LiveArms::describe(Offer& offer) const {
  const Index own = problem_.arm_encoding.size();
  offer.is_complete = offer.arms.size() == problem_.arms.size();
  offer.features.resize(own + problem_.pair_encoding.size(), offer.size());
  for (Index k = 0; own > 0 && k < offer.size(); ++k)
    offer.features.col(k).head(own) = problem_.arm_features[offer.arms[k]].vector();
}

const Offer& LiveArms::offer_active() {
  if (problem_.pair_encoding.size() > 0)
    throw InputError(
        "the problem has a pair_encoding, so give each arm's features to decide_among()");
  if (active_.arms.empty()) throw InputError("no arm is eligible, as all are retired");
  if (!std::exchange(is_described_, true)) describe(active_);
  return active_;
}

const Offer& LiveArms::offer(std::span<const Candidate> eligible) {
  if (eligible.empty()) throw InputError("no arm is eligible");
  std::vector<std::pair<Index, const Candidate*>> sorted;
  sorted.reserve(eligible.size());
  for (const Candidate& candidate : eligible)
    sorted.emplace_back(find_active(candidate.arm), &candidate);
  std::ranges::sort(sorted);
  eligible_.arms.clear();
  for (const auto& [arm, candidate] : sorted) {
    if (!eligible_.arms.empty() && eligible_.arms.back() == arm)
      throw InputError(fmt::format("the eligible arms have {} twice", quote(candidate->arm)));
    eligible_.arms.push_back(arm);
  }
  describe(eligible_);
  const FeatureEncoding& pairs = problem_.pair_encoding;
  for (Index k = 0; k < eligible_.size(); ++k) {
    const auto& [name, pair] = *sorted[k].second;
    try {
      if (pairs.size() > 0) {
        check_live_features(pairs,
                            eligible_.features.col(k).tail(pairs.size()) = pairs.encode(pair));
      } else if (!pair.fields().empty()) {
        throw InputError("it has features, but the problem has no pair_encoding");
      }
    } catch (const InputError& error) {
      throw InputError(fmt::format("the eligible arm {}: {}", quote(name), error.what()));
    }
  }
  return eligible_;
}

void LiveArms::persist(Archive& archive) {
  if (!archive.has("retired")) return;
  std::vector<Index> retired;
  const Offer all = Offer::all(std::ssize(problem_.arms));
  std::ranges::set_difference(all.arms, active_.arms, std::back_inserter(retired));
  archive("retired", retired, 0, all.size() - 1);
  if (!archive.loading()) return;
  std::ranges::sort(retired);
  std::erase_if(active_.arms, [&](Index arm) { return std::ranges::binary_search(retired, arm); });
}

}  // namespace lapsrl::detail
