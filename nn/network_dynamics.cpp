#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/error.hpp>
#include <lapsrl/nn/network_dynamics.hpp>

namespace lapsrl {
namespace {

void turn(const AnglePair& pair, const Matrix& changes, Eigen::ArrayXd& radii, Transitions& batch) {
  const auto cosine = batch.states.col(pair.cosine).array() * (1 / pair.cosine_radius);
  const auto sine = batch.states.col(pair.sine).array() * (1 / pair.sine_radius);
  const auto turn_cosine = 1 + changes.col(pair.cosine).array() * (1 / pair.cosine_radius);
  const auto turn_sine = changes.col(pair.sine).array() * (1 / pair.sine_radius);
  auto x = batch.next_states.col(pair.cosine).array();
  auto y = batch.next_states.col(pair.sine).array();
  x = cosine * turn_cosine - sine * turn_sine;
  y = sine * turn_cosine + cosine * turn_sine;
  radii = (x.square() + y.square()).sqrt().max(1e-300);
  x *= pair.cosine_radius / radii;
  y *= pair.sine_radius / radii;
}

}  // namespace

void AnglePair::persist(Archive& archive, Index entries) {
  archive("cosine", cosine, 0, entries - 1);
  archive("sine", sine, 0, entries - 1);
  archive("cosine radius", cosine_radius, positive);
  archive("sine radius", sine_radius, positive);
}

NetworkDynamics::NetworkDynamics(ScaledNetwork model, NetworkDynamicsOptions options)
    : model_(std::move(model)), options_(std::move(options)), work_{NetworkPass(model_.network)} {
  const Index outcomes = options_.has_ends ? OutcomeColumns::count : options_.reward ? 0 : 1;
  if (model_.network.shape().outputs < options_.states.dimension() + outcomes)
    throw InputError("the network of dynamics has too few outputs");
}

void NetworkDynamics::advance(Transitions& batch, const Matrix& normals, Workspace& work) const {
  const Space& states = options_.states;
  if (batch.states.cols() != states.dimension()) throw InputError("a state has the wrong length");
  const FloatBatch inputs = work.network.inputs(batch.states.rows());
  work.one_hot.resize(inputs.rows(), options_.discrete_actions);
  for (Index j = 0; j < options_.discrete_actions; ++j)
    work.one_hot.col(j) = (batch.actions.col(0).array() == static_cast<double>(j)).cast<double>();
  model_.inputs.apply(batch.states, inputs);
  model_.inputs.apply(options_.discrete_actions > 0 ? work.one_hot : batch.actions, inputs,
                      states.dimension());
  model_.network.forward(work.network);
  model_.outputs.undo(work.network.outputs(), work.outputs);

  for (Index j = 0; j < states.dimension(); ++j) {
    if (j < normals.cols()) work.outputs.col(j) += options_.noise[j] * normals.col(j);
    batch.next_states.col(j) = batch.states.col(j) + work.outputs.col(j);
  }
  for (const AnglePair& pair : options_.angles) turn(pair, work.outputs, work.radii, batch);
  for (Index j = 0; j < states.dimension(); ++j) {
    batch.next_states.col(j) =
        batch.next_states.col(j).cwiseMax(states.low()[j]).cwiseMin(states.high()[j]);
  }
  batch.terminated.setZero(batch.states.rows());
  if (!options_.reward) return;
  options_.reward(batch);
  if (batch.rewards.hasNaN() && batch.next_states.allFinite())
    throw InputError("the reward function gives NaN");
}

void NetworkDynamics::simulate_with(Transitions& batch, const Matrix& normals) const {
  advance(batch, normals, work_);
  if (!options_.reward) batch.rewards = outcome(work_, OutcomeColumns::reward);
  if (!options_.has_ends) return;
  batch.terminated = batch.terminated || outcome(work_, OutcomeColumns::end) > 0;
  for (const StateLimit& limit : options_.limits)
    batch.terminated = batch.terminated || limit.excess(batch.next_states) > 0;
  if (options_.reward) return;
  batch.rewards =
      batch.terminated.select(outcome(work_, OutcomeColumns::end_reward), batch.rewards.array());
}

}  // namespace lapsrl
