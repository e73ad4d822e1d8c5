#include <algorithm>
#include <cmath>
#include <limits>

#include <lapsrl/planners/learning/stages.hpp>

namespace lapsrl::detail {

Stages::Stages(const EnvSpec& spec, const ActorCriticOptions& options)
    : options_(options),
      horizon_(spec.continuing ? std::numeric_limits<double>::infinity()
                               : static_cast<double>(std::max<Index>(spec.horizon, 2))),
      is_discrete_(spec.action_space.is_discrete()),
      action_dimension_(static_cast<double>(spec.action_space.dimension())) {}

Stage Stages::at(double steps, double searching) const {
  const double settled = settled_share(steps - searching);
  // Each coordinate of an action is one more direction in which to find the critics' errors.
  const double caution = std::clamp(action_dimension_ / 4, 0.5, 2.0);
  return {.discount = discount(steps),
          .return_steps = return_steps(settled),
          .caution = static_cast<float>(caution * (1 + settled)),
          // An action that either critic likes is worth a try, as that shows which one is right.
          .acting_caution = static_cast<float>(settled - 1),
          .drift = drift(steps),
          .narrowing = static_cast<float>(0.7 * settled),
          // Long paths find new moves, but also the world's errors.
          .carried_share = 0.75 * (1 - settled)};
}

// With discrete actions, settling has only been seen to slow learning down.
double Stages::settled_share(double steps) const {
  if (is_discrete_ && !options_.settle_after) return 0;
  const auto start = static_cast<double>(options_.settle_after.value_or(20'000));
  return std::clamp((steps - start) / start, 0.0, 1.0);
}

// A body that looks far ahead before it can move is content to stand still. One that never does is
// content with a lunge, and risks a fall too lightly.
double Stages::discount(double steps) const {
  const double foresight = std::clamp(steps / 80, 50.0, 200.0);
  return options_.discount.value_or(1 - 1 / std::min(foresight, horizon_));
}

// A real return is biased by the old policy's actions in it, and a discrete one is never close.
Index Stages::return_steps(double settled) const {
  return options_.return_steps.value_or(std::lround((is_discrete_ ? 3 : 5) * (1 + 0.6 * settled)));
}

// The search makes up for a harmful drift, but only in a few coordinates at once.
double Stages::drift(double steps) const {
  constexpr double steps_to_half = 5000;
  const double usual = is_discrete_ ? 0 : std::min(2.0, 9 / action_dimension_);
  return options_.drift.value_or(usual) / (1 + steps / steps_to_half);
}

}  // namespace lapsrl::detail
