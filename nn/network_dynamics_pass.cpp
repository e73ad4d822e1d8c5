// The derivatives of NetworkDynamics.

#include <complex>
#include <utility>
#include <vector>

#include <lapsrl/nn/network_dynamics.hpp>

namespace lapsrl {

class NetworkDynamics::Pass final : public DynamicsPass {
 public:
  explicit Pass(const NetworkDynamics& dynamics)
      : dynamics_(dynamics), options_(dynamics.options_), work_{NetworkPass(model().network)} {}

  void forward(SoftTransitions& batch, const Matrix& normals) override;
  void backward(const SoftTransitions& batch, SoftTransitions& gradient) override;

 private:
  const ScaledNetwork& model() const { return dynamics_.model_; }
  auto outcome(Index column) const { return dynamics_.outcome(work_, column); }
  auto by_outcome(Index column) {
    return by_outputs_.col(options_.states.dimension() + column).array();
  }
  /// The log odds of an end are at least this many times the excess over the limit.
  double steepness(const StateLimit& limit) const {
    constexpr double blur = 0.03;  // In the scale of the network's input.
    return model().inputs.inverse_scale(limit.entry) / blur;
  }

  void raise_odds_near_limits(const Matrix& next_states);
  // The stages of backward(), in its order.
  void through_reward_function(const SoftTransitions& batch, SoftTransitions& gradient);
  void through_outcomes(const SoftTransitions& batch, const SoftTransitions& gradient);
  void through_changes(const SoftTransitions& batch, SoftTransitions& gradient);
  void through_network(SoftTransitions& gradient);

  const NetworkDynamics& dynamics_;
  const NetworkDynamicsOptions& options_;
  Workspace work_;
  std::vector<const StateLimit*> deciding_;  ///< For each row: the one that gave its odds, if any.
  Transitions nudged_;
  Matrix by_next_states_;
  Matrix by_sources_;  ///< By the states, apart from the network.
  Matrix by_outputs_;
};

std::unique_ptr<DynamicsPass> NetworkDynamics::make_pass() const {
  return std::make_unique<Pass>(*this);
}

void NetworkDynamics::Pass::forward(SoftTransitions& batch, const Matrix& normals) {
  dynamics_.advance(batch, normals, work_);
  batch.end_chances = batch.terminated.cast<double>();
  if (!options_.reward) batch.rewards = outcome(OutcomeColumns::reward);
  if (!options_.has_ends) return;
  raise_odds_near_limits(batch.next_states);
  auto chances = batch.end_chances.array();
  chances = chances.max(outcome(OutcomeColumns::end).max(-30).logistic());
  if (options_.reward) return;
  batch.rewards.array() += chances * (outcome(OutcomeColumns::end_reward) - batch.rewards.array());
}

void NetworkDynamics::Pass::raise_odds_near_limits(const Matrix& next_states) {
  auto odds = work_.outputs.col(options_.states.dimension() + OutcomeColumns::end);
  deciding_.assign(odds.size(), nullptr);
  for (const StateLimit& limit : options_.limits) {
    if (steepness(limit) == 0) continue;
    const auto least = steepness(limit) * limit.excess(next_states);
    for (Index i = 0; i < odds.size(); ++i) {
      if (least[i] <= odds[i]) continue;
      odds[i] = least[i];
      deciding_[i] = &limit;
    }
  }
}

void NetworkDynamics::Pass::backward(const SoftTransitions& batch, SoftTransitions& gradient) {
  const Index rows = batch.states.rows();
  gradient.states.setZero(rows, batch.states.cols());
  gradient.actions.setZero(rows, batch.actions.cols());
  by_next_states_ = gradient.next_states;
  by_outputs_.setZero(rows, work_.outputs.cols());
  if (options_.reward) through_reward_function(batch, gradient);
  through_outcomes(batch, gradient);
  through_changes(batch, gradient);
  through_network(gradient);
}

// A reward function has no derivatives, so these are differences, all from one call of it.
void NetworkDynamics::Pass::through_reward_function(const SoftTransitions& batch,
                                                    SoftTransitions& gradient) {
  constexpr double nudge = 1e-3;  // In the scale of the network's input.
  const Index rows = batch.states.rows();
  const Index states = batch.states.cols();
  const Index entries = 2 * states + batch.actions.cols();
  nudged_.states = batch.states.replicate(entries, 1);
  nudged_.actions = batch.actions.replicate(entries, 1);
  nudged_.prepare_outcomes();
  nudged_.next_states = batch.next_states.replicate(entries, 1);
  const auto for_each_entry = [&](auto visit) {
    Index first = 0;
    const auto visit_all = [&](Matrix& values, Matrix& slopes, Index input) {
      for (Index j = 0; j < values.cols(); ++j, first += rows) {
        // Towards the centre, so as to stay where the function is defined.
        auto own = values.col(j).segment(first, rows).array();
        const double step = nudge * model().inputs.scale[input + j];
        if (step > 0) visit(own, model().inputs.center[input + j], step, first, slopes.col(j));
      }
    };
    visit_all(nudged_.states, gradient.states, 0);
    visit_all(nudged_.actions, gradient.actions, states);
    visit_all(nudged_.next_states, by_next_states_, 0);
  };
  Eigen::ArrayXd steps(rows * entries);
  for_each_entry([&](auto values, double center, double step, Index first, auto /*slopes*/) {
    steps.segment(first, rows) = step - 2 * step * (values > center).template cast<double>();
    values += steps.segment(first, rows);
  });
  options_.reward(nudged_);
  if (nudged_.rewards.hasNaN()) throw InputError("the reward function gives NaN");
  for_each_entry(
      [&](auto /*values*/, double /*center*/, double /*step*/, Index first, auto slopes) {
        const auto rises = (nudged_.rewards.segment(first, rows) - batch.rewards).array();
        slopes.array() += gradient.rewards.array() * rises / steps.segment(first, rows);
      });
}

void NetworkDynamics::Pass::through_outcomes(const SoftTransitions& batch,
                                             const SoftTransitions& gradient) {
  const auto by_rewards = gradient.rewards.array();
  const auto chances = batch.end_chances.array();
  if (!options_.reward) by_outcome(OutcomeColumns::reward) = by_rewards * (1 - chances);
  if (!options_.has_ends) return;
  auto by_odds = by_outcome(OutcomeColumns::end);
  by_odds = gradient.end_chances.array();
  if (!options_.reward) {
    by_outcome(OutcomeColumns::end_reward) = by_rewards * chances;
    by_odds += by_rewards * (outcome(OutcomeColumns::end_reward) - outcome(OutcomeColumns::reward));
  }
  by_odds *= chances * (1 - chances);
  for (Index i = 0; i < by_odds.size(); ++i) {
    if (const StateLimit* limit = deciding_[i]) {
      by_next_states_(i, limit->entry) +=
          limit->direction * steepness(*limit) * std::exchange(by_odds[i], 0);
    }
  }
}

void NetworkDynamics::Pass::through_changes(const SoftTransitions& batch,
                                            SoftTransitions& gradient) {
  const Space& space = options_.states;
  for (Index j = 0; j < space.dimension(); ++j) {
    const auto reached = batch.next_states.col(j).array();
    by_next_states_.col(j).array() *=
        (reached > space.low()[j] && reached < space.high()[j]).cast<double>();
  }
  by_outputs_.leftCols(space.dimension()) = by_sources_ = by_next_states_;
  // As complex numbers, the next state is the direction of the state times the turn. So its angle
  // is the sum of theirs, and the gradient of the angle of z is i z / |z|^2.
  for (const AnglePair& pair : options_.angles) {
    const auto read = [&](const Matrix& values, Index i) {
      return std::complex(values(i, pair.cosine) / pair.cosine_radius,
                          values(i, pair.sine) / pair.sine_radius);
    };
    for (Index i = 0; i < batch.states.rows(); ++i) {
      const std::complex next = read(batch.next_states, i);
      const double by_angle = by_next_states_(i, pair.sine) * pair.sine_radius * next.real() -
                              by_next_states_(i, pair.cosine) * pair.cosine_radius * next.imag();
      const auto write = [&](std::complex<double> z, Matrix& slopes) {
        const double factor = by_angle / std::max(std::norm(z), 1e-12);
        slopes(i, pair.cosine) = -factor * z.imag() / pair.cosine_radius;
        slopes(i, pair.sine) = factor * z.real() / pair.sine_radius;
      };
      write(read(batch.states, i), by_sources_);
      write(1.0 + read(work_.outputs, i), by_outputs_);
    }
  }
  gradient.states += by_sources_;
}

void NetworkDynamics::Pass::through_network(SoftTransitions& gradient) {
  by_outputs_ *= model().outputs.scale.asDiagonal();
  // The loss may be in any units, and the network's numbers are floats.
  const double size = by_outputs_.cwiseAbs().maxCoeff();
  if (size == 0) return;
  work_.network.output_gradient() = (by_outputs_ / size).cast<float>();
  model().network.backward(work_.network, {.inputs = true});
  const ConstFloatBatch slopes = work_.network.input_gradient();
  const Index states = gradient.states.cols();
  for (Index j = 0; j < slopes.cols(); ++j) {
    auto sums = j < states ? gradient.states.col(j) : gradient.actions.col(j - states);
    sums += size * model().inputs.inverse_scale(j) * slopes.col(j).cast<double>();
  }
}

}  // namespace lapsrl
