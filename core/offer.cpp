#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include <lapsrl/core/offer.hpp>

namespace lapsrl {

Offer Offer::all(Index count) {
  Offer offer{.arms = std::vector<Index>(count), .is_complete = true};
  std::iota(offer.arms.begin(), offer.arms.end(), 0);
  return offer;
}

Offer Offer::within(const Mask& mask, Index count) {
  Offer offer = all(count);
  offer.is_complete = std::erase_if(offer.arms, [&](Index arm) { return !allows(mask, arm); }) == 0;
  return offer;
}

Index Offer::position(Index arm) const {
  const auto found = std::ranges::lower_bound(arms, arm);
  return found != arms.end() && *found == arm ? found - arms.begin() : -1;
}

Index Offer::checked(const ArmChoice& choice) const {
  if (choice.position >= 0 && choice.position < size()) return choice.position;
  throw Error("the agent chose no arm of the offer");
}

void Offer::check(const EnvSpec& spec, const Observation& context) const {
  spec.require_bandit("an offer of arms");
  spec.observation_space.check(context, "the observation");
  spec.check_codes(context.vector());
  if (arms.empty()) throw InputError("no arm is eligible");
  if (arms.front() < 0 || arms.back() >= spec.action_space.count() ||
      std::ranges::adjacent_find(arms, std::ranges::greater_equal()) != arms.end()) {
    throw InputError(fmt::format("an offer needs distinct arms from 0 to {}, in ascending order",
                                 spec.action_space.count() - 1));
  }
  if (features.rows() != spec.arm_features || (features.rows() > 0 && features.cols() != size()) ||
      !(features.array().abs() <= largest_option).all()) {
    throw InputError(
        fmt::format("an offer needs {} finite features for each of its arms", spec.arm_features));
  }
  for (Index k = 0; k < size() && features.rows() > 0; ++k) spec.check_codes(features.col(k));
}

}  // namespace lapsrl
