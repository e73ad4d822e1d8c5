#include <algorithm>

#include <fmt/format.h>

#include <lapsrl/core/error.hpp>
#include <lapsrl/core/mask.hpp>
#include <lapsrl/core/math.hpp>

namespace lapsrl {

void check_mask(const Mask& mask, const Space& actions) {
  if (mask.empty()) return;
  if (!actions.is_discrete())
    throw InputError("a mask needs discrete actions, but these are " + actions.describe());
  if (std::ssize(mask) != actions.count()) {
    throw InputError(fmt::format("the mask has {} entries, but there are {} actions", mask.size(),
                                 actions.count()));
  }
  if (std::ranges::count(mask, true) == 0) throw InputError("the mask allows no action");
}

Vector masked(Vector values, const Mask& mask) {
  for (Index action = 0; action < std::ssize(mask); ++action) {
    if (!mask[action]) values[action] = -infinity;
  }
  return values;
}

Action sample_within(const Space& actions, const Mask& mask, Rng& rng) {
  if (mask.empty()) return actions.sample(rng);
  const std::vector<double> weights(mask.begin(), mask.end());
  return rng.categorical(weights);
}

}  // namespace lapsrl
