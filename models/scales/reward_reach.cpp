#include <algorithm>
#include <cmath>
#include <vector>

#include <lapsrl/models/scales/reward_reach.hpp>

namespace lapsrl {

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

}  // namespace lapsrl
