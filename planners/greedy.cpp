#include <algorithm>
#include <cmath>

#include <lapsrl/core/math.hpp>
#include <lapsrl/planners/greedy.hpp>

namespace lapsrl {

Index random_argmax(const Eigen::Ref<const Vector>& values, Rng& rng) {
  // Which value is the largest cannot be predicted, so these loops do not branch on it.
  double largest = -infinity;
  for (const double value : values) {
    if (std::isnan(value)) throw NumericalError("the value of an action is NaN");
    largest = std::max(largest, value);
  }
  Index ties = 0;
  Index best = 0;
  for (Index i = 0; i < values.size(); ++i) {
    const Index is_largest = values[i] >= largest ? 1 : 0;
    ties += is_largest;
    best += is_largest * i;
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

Action Greedy::act(const Observation& observation, Index /*time*/, Rng& rng) {
  return random_argmax(arms_->values(observation), rng);
}

}  // namespace lapsrl
