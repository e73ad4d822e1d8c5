#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/format.h>

#include <lapsrl/models/scales/reward_reach.hpp>

namespace lapsrl {
namespace {

/// Null if the rewards are within reach.
const char* fault_of(const RewardReach& reach, const KnownRewards& rewards) {
  if (rewards.best > reach.high || rewards.second > reach.lure) {
    return "all but rules out the best rewards, which may never be found";
  }
  if (rewards.best < reach.low)
    return "is far above all rewards, so poor choices are tried for very long";
  if (rewards.range > 0 && rewards.range < reach.finest) {
    return "is far wider than the rewards, so they take very long to tell apart";
  }
  return nullptr;
}

}  // namespace

RewardReach RewardReach::of(const Density& prior, double offset, double sum, double length) {
  std::vector<MixtureComponent> parts(prior.gaussian_components().begin(),
                                      prior.gaussian_components().end());
  // Any other prior may have heavy tails, which reach as far as a Gaussian of several times its
  // scale.
  if (parts.empty()) parts.push_back({.mean = prior.mean(), .std = 6 * prior.scale()});
  RewardReach reach{infinity, -infinity, -infinity};
  for (const MixtureComponent& part : parts) {
    const double center = offset + part.mean * sum;
    if (!std::isfinite(center + part.std)) return {};
    reach.low = std::min(reach.low, center - 100 * part.std * length);
    reach.high = std::max(reach.high, center + 5 * part.std * length);
    reach.lure = std::max(reach.lure, center + 2.5 * part.std * length);
  }
  return reach;
}

std::optional<std::string> advice_on_prior(const StatesRewardReach& model,
                                           std::span<const KnownRewards> rewards) {
  for (const KnownRewards& known : rewards) {
    const RewardReach reach = model.reward_reach(known.context);
    if (const char* fault = fault_of(reach, known))
      return fmt::format("its prior {}. {}", fault, reach.remedy);
  }
  return {};
}

}  // namespace lapsrl
