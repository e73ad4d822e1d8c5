#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/error.hpp>
#include <lapsrl/nn/network_dynamics.hpp>

namespace lapsrl {

void AnglePair::persist(Archive& archive, Index entries) {
  archive("cosine", cosine, 0, entries - 1);
  archive("sine", sine, 0, entries - 1);
  archive("cosine radius", cosine_radius, positive);
  archive("sine radius", sine_radius, positive);
}

void NetworkDynamics::turn(const AnglePair& pair, Transitions& batch) const {
  const auto cosine = batch.states.col(pair.cosine).array() * (1 / pair.cosine_radius);
  const auto sine = batch.states.col(pair.sine).array() * (1 / pair.sine_radius);
  const auto turn_cosine = 1 + outputs_.col(pair.cosine).array() * (1 / pair.cosine_radius);
  const auto turn_sine = outputs_.col(pair.sine).array() * (1 / pair.sine_radius);
  auto x = batch.next_states.col(pair.cosine).array();
  auto y = batch.next_states.col(pair.sine).array();
  x = cosine * turn_cosine - sine * turn_sine;
  y = sine * turn_cosine + cosine * turn_sine;
  radii_ = (x.square() + y.square()).sqrt().max(1e-300);
  x *= pair.cosine_radius / radii_;
  y *= pair.sine_radius / radii_;
}

void NetworkDynamics::predict(const Transitions& batch) const {
  const FloatBatch inputs = pass_.inputs(batch.states.rows());
  one_hot_.resize(inputs.rows(), discrete_actions_);
  for (Index j = 0; j < discrete_actions_; ++j)
    one_hot_.col(j) = (batch.actions.col(0).array() == static_cast<double>(j)).cast<double>();
  model_.inputs.apply(batch.states, inputs);
  model_.inputs.apply(discrete_actions_ > 0 ? one_hot_ : batch.actions, inputs,
                      batch.states.cols());
  model_.network.forward(pass_);
  model_.outputs.undo(pass_.outputs(), outputs_);
}

void NetworkDynamics::simulate_with(Transitions& batch, const Matrix& normals) const {
  const Index dimension = batch.states.cols();
  const Index outputs = dimension + (uses_learned_ends_ ? 2 : reward_ ? 0 : 1);
  if (model_.network.shape().outputs < outputs || dimension != states_.dimension())
    throw InputError(
        "the network of dynamics has too few outputs, or a state has the wrong length");
  predict(batch);
  for (Index j = 0; j < dimension; ++j) {
    if (j < normals.cols()) outputs_.col(j) += noise_[j] * normals.col(j);
    batch.next_states.col(j) = batch.states.col(j) + outputs_.col(j);
  }
  for (const AnglePair& pair : angles_) turn(pair, batch);
  for (Index j = 0; j < dimension; ++j) {
    batch.next_states.col(j) =
        batch.next_states.col(j).cwiseMax(states_.low()[j]).cwiseMin(states_.high()[j]);
  }
  if (reward_) {
    batch.terminated.setZero(batch.states.rows());
    reward_(batch);
    if (batch.rewards.hasNaN() && batch.next_states.allFinite())
      throw InputError("the reward function gives NaN");
    if (!uses_learned_ends_) return;
    batch.terminated = batch.terminated || outputs_.col(dimension + 1).array() > 0.5;
  } else {
    batch.rewards = outputs_.col(dimension);
    if (outputs_.cols() == dimension + 1) return;
    batch.terminated = outputs_.col(dimension + 1).array() > 0.5;
  }
  for (Index j = 0; limits_ && j < dimension; ++j) {
    const auto reached = batch.next_states.col(j).array();
    batch.terminated =
        batch.terminated || reached < limits_->low()[j] || reached > limits_->high()[j];
  }
}

}  // namespace lapsrl
