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

ArmChange LiveArms::addition(std::string name, const Record& description) const {
  const Index known = find(name);
  if (active_.position(known) >= 0)
    throw InputError(fmt::format("{} is an active arm, and cannot be added twice", quote(name)));
  const bool has_features = problem_.arm_encoding.size() > 0;
  ArmChange change{known >= 0 ? known : std::ssize(problem_.arms), std::move(name)};
  limits::arms.check("arms", static_cast<double>(change.action + 1));
  if (known >= 0 && has_features) change.features = problem_.arm_features[known];
  if (known >= 0 && description.fields().empty()) return change;

  BanditProblem alone{.arm_encoding = problem_.arm_encoding};
  alone.add_arm(change.name, description);
  if (!has_features) return change;
  if (known >= 0 && alone.arm_features.front() != change.features) {
    throw InputError(
        fmt::format("the retired arm {} has other features, and comes back only with those",
                    quote(change.name)));
  }
  change.features = alone.arm_features.front();
  check_live_features(problem_.arm_encoding, change.features.vector());
  return change;
}

ArmChange LiveArms::retirement(std::string_view name) const {
  return {.action = find_active(name), .name = std::string(name), .is_active = false};
}

void LiveArms::apply(const ArmChange& change) {
  if (is_new(change)) {
    problem_.arms.push_back(change.name);
    if (problem_.arm_encoding.size() > 0) problem_.arm_features.push_back(change.features);
    numbers_.emplace(change.name, change.action);
  }
  const auto place = std::ranges::lower_bound(active_.arms, change.action);
  const bool is_active = place != active_.arms.end() && *place == change.action;
  if (change.is_active && !is_active) active_.arms.insert(place, change.action);
  if (!change.is_active && is_active) active_.arms.erase(place);
  ++changes_;
  is_described_ = false;
}

void LiveArms::clear() {
  problem_.arms.clear();
  problem_.arm_features.clear();
  numbers_.clear();
  changes_ = 0;
  active_.arms.clear();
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

const Offer& LiveArms::offer_among(std::span<const Candidate> eligible) {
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
