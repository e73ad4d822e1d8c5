#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/error.hpp>
#include <lapsrl/core/network_dynamics.hpp>

namespace lapsrl {

void Scaling::apply(Matrix& values) const {
  for (Index j = 0; j < values.cols(); ++j) {
    values.col(j) = (values.col(j).array() - center[j]) * inverse_scale(j);
  }
}

void Scaling::undo(Matrix& values) const {
  for (Index j = 0; j < values.cols(); ++j) {
    values.col(j) = values.col(j).array() * scale[j] + center[j];
  }
}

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

void NetworkDynamics::simulate_with(Transitions& batch, const Matrix& normals) const {
  const Index dimension = batch.states.cols();
  inputs_.resize(batch.states.rows(), model_.inputs.center.size());
  for (Index j = 0; j < inputs_.cols(); ++j) {
    if (j >= dimension && discrete_actions_ > 0) {
      const auto taken = batch.actions.col(0).array() == static_cast<double>(j - dimension);
      inputs_.col(j) =
          (taken.cast<double>() - model_.inputs.center[j]) * model_.inputs.inverse_scale(j);
      continue;
    }
    const auto given = j < dimension ? batch.states.col(j) : batch.actions.col(j - dimension);
    inputs_.col(j) = (given.array() - model_.inputs.center[j]) * model_.inputs.inverse_scale(j);
  }
  model_.network.forward(inputs_);
  const auto outputs = model_.network.outputs();
  outputs_.resize(outputs.rows(), outputs.cols());
  for (Index j = 0; j < outputs.cols(); ++j) {
    // A plain loop, as Eigen does not vectorise the change of precision.
    const float* raw = outputs.col(j).data();
    double* column = outputs_.col(j).data();
    const double scale = model_.outputs.scale[j];
    const double center = model_.outputs.center[j];
    for (Index i = 0; i < outputs.rows(); ++i) column[i] = raw[i] * scale + center;
  }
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
