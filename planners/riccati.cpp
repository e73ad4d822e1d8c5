#include <lapsrl/core/math.hpp>
#include <lapsrl/planners/frozen/freezing.hpp>
#include <lapsrl/planners/greedy.hpp>
#include <lapsrl/planners/riccati.hpp>

namespace lapsrl {

bool Riccati::accepts(const World& world) const {
  return dynamic_cast<const LinearSystem*>(&world) != nullptr;
}

bool Riccati::plan(const World& world, const EnvSpec& spec) {
  const auto& system = static_cast<const LinearSystem&>(world);
  actions_ = spec.action_space;
  discrete_inputs_ = spec.discrete_inputs;
  continuing_ = spec.continuing;
  if (spec.noise_covariance) {
    noise_ = *spec.noise_covariance;
  } else {
    noise_ = square(spec.noise_scale().value_or(continuing_ ? 1 : 0)) *
             Matrix::Identity(system.states(), system.states());
  }
  scores_.resize(std::ssize(discrete_inputs_));
  regulator_ = options().stationary || spec.continuing
                   ? Regulator::stationary(system)
                   : Regulator::finite_horizon(system, spec.horizon);
  return regulator_.has_value();
}

Action Riccati::act_within(const Observation& observation, const Mask& mask, Index time, Rng& rng) {
  const Point input = regulator_->input(observation, time);
  if (!input.vector().allFinite()) throw NumericalError("the input that riccati plans overflows");
  if (discrete_inputs_.empty()) return actions_.clip(input);
  for (Index action = 0; action < scores_.size(); ++action) {
    scores_[action] = -regulator_->gap(observation, discrete_inputs_[action], time);
  }
  scores_ = masked(std::move(scores_), mask);
  return random_argmax(scores_, rng);
}

Policy Riccati::freeze(const Freezing& task, Rng& /*rng*/) const {
  return detail::freeze_gain(static_cast<const LinearSystem&>(task.world), task.spec,
                             options().stationary);
}

std::optional<double> Riccati::value(const Observation& start, Rng& /*rng*/) {
  const Vector x = start.vector();
  const double from_start = continuing_ ? 0 : x.dot(regulator_->cost_to_go().lazyProduct(x));
  return -from_start - regulator_->noise_cost(noise_);
}

}  // namespace lapsrl
