#include <cmath>
#include <span>

#include <lapsrl/core/math.hpp>
#include <lapsrl/planners/greedy.hpp>

namespace lapsrl {

Index random_argmax(const Eigen::Ref<const Vector>& values, Rng& rng) {
  // The order of the lesser values cannot be predicted, so the maximum does not branch on it.
  // The winner mostly can, and a branch lets the processor go on before the draws are known.
  const std::span all(values.data(), values.size());
  double largest = -infinity;
  double other = -infinity;  // Two running maxima, so that each waits for half as many.
  for (std::size_t i = 1; i < all.size(); i += 2) {
    largest = std::max(all[i - 1], largest);
    other = std::max(all[i], other);
  }
  if (!all.empty()) largest = std::max({all.back(), largest, other});
  Index ties = 0;
  Index best = 0;
  for (const double& value : all) {
    if (value < largest) [[likely]]
      continue;
    if (std::isnan(value)) throw NumericalError("the value of an action is NaN");
    ++ties;
    best = &value - all.data();
  }
  if (ties <= 1) return best;
  best = -1;
  for (Index skipped = rng.index(ties); skipped >= 0;) skipped -= values[++best] == largest ? 1 : 0;
  return best;
}

bool Greedy::accepts(const World& world) const {
  return dynamic_cast<const ArmValues*>(&world) != nullptr;
}

bool Greedy::plan(const World& world, const EnvSpec& /*spec*/) {
  arms_ = &static_cast<const ArmValues&>(world);
  return true;
}

[[gnu::flatten]] Action Greedy::act(const Observation& observation, Index /*time*/, Rng& rng) {
  return random_argmax(arms_->values(observation), rng);
}

Action Greedy::act_within(const Observation& observation, const Mask& mask, Index /*time*/,
                          Rng& rng) {
  return random_argmax(masked(arms_->values(observation), mask), rng);
}

std::optional<double> Greedy::value(const Observation& start, Rng& /*rng*/) {
  return arms_->values(start).maxCoeff();
}

}  // namespace lapsrl
