#include <cmath>

#include <lapsrl/planners/learning/imagined_paths.hpp>

namespace lapsrl::detail {

ImaginedPaths::ImaginedPaths(Player& player, Index most_steps) : player_(player) {
  for (Index t = 0; t <= most_steps; ++t) moments_.push_back({player.actor->make_choices()});
}

void ImaginedPaths::enter(const DifferentiableDynamics& world) {
  for (Moment& moment : std::span(moments_).first(moments_.size() - 1))
    moment.world = world.make_pass();
  noise_dimension_ = world.noise_dimension();
}

void ImaginedPaths::run(const Matrix& starts, Stance stance, Rng& rng,
                        const Eigen::MatrixXf* first_codes, Index groups) {
  constexpr double least_weight = 0.2;
  trust_ = static_cast<float>(stance.trust);
  steps_ = 0;
  while (steps_ + 1 < std::ssize(moments_) && std::pow(stance.trust, steps_ + 1) > least_weight)
    ++steps_;
  moments_[0].move.states = starts;
  moments_[0].weights.setConstant(starts.rows(), 1 / static_cast<float>(starts.rows()));
  survival_.setOnes(starts.rows());
  for (Index t = 0; t <= steps_; ++t) {
    Moment& now = moments_[t];
    player_.see(now.move.states, now.seen, now.choices);
    if (t == 0 && first_codes != nullptr) {
      now.choices.codes = *first_codes;
    } else {
      player_.actor->choose(now.seen, &rng, now.choices, groups);
    }
    if (t < steps_) step(t, groups, rng);
  }
  evaluate(stance.caution);
}

void ImaginedPaths::step(Index t, Index groups, Rng& rng) {
  Moment& now = moments_[t];
  Moment& next = moments_[t + 1];
  noise_.resize(now.seen.rows() / groups, noise_dimension_);
  rng.fill_normal(noise_);
  normals_ = noise_.cast<double>().replicate(groups, 1);
  player_.actor->decode(now.choices.codes, now.move.actions);
  now.move.prepare_outcomes();
  now.move.end_chances.setZero(now.seen.rows());
  now.world->forward(now.move, normals_);
  next.move.states = now.move.next_states;
  const auto goes_on = 1 - now.move.end_chances.array();
  // Only paths that come in no groups are differentiated.
  player_.bonus.add(next.move.states, goes_on, now.move.rewards,
                    groups == 1 ? &now.bonus_slopes : nullptr);
  survival_ *= goes_on;
  next.weights = trust_ * now.weights * (player_.stage.discount * goes_on).cast<float>();
  // Smaller weights do nothing, and their products would be slow to compute with.
  next.weights = (next.weights > 1e-9F).select(next.weights, 0);
}

Eigen::ArrayXf ImaginedPaths::soft_values(const Moment& moment) const {
  return moment.values - player_.actor->price() * moment.choices.certainty;
}

void ImaginedPaths::evaluate(float caution) {
  for (Index t = steps_; t >= 0; --t) {
    Moment& now = moments_[t];
    now.values.setZero(now.seen.rows());
    if (doubt(t) > 0) player_.critics.estimate(now.seen, now.choices.codes, caution, now.values);
    if (t == steps_) continue;
    now.returns = player_.back_up(now.move.rewards,
                                  player_.stage.discount * (1 - now.move.end_chances.array()),
                                  soft_values(moments_[t + 1]));
    now.values += trust_ * (now.returns - now.values);
  }
}

void ImaginedPaths::backward() {
  const Units& units = player_.units;
  const Index rows = moments_[0].seen.rows();
  const Index states = moments_[0].seen.cols();
  const Vector& scales = units.states().scale;
  const Vector factors = (scales.array() > 0).select(scales.cwiseInverse(), 0);
  for (Index t = steps_; t >= 0; --t) {
    Moment& now = moments_[t];
    by_codes_.setZero(rows, player_.actor->code_length());
    if (t == steps_) {
      by_seen_.setZero(rows, states);
    } else {
      // A path through a jump of the world has a gradient that would drown all others.
      constexpr float steepest = 10;
      const Eigen::ArrayXf lengths =
          by_seen_.rowwise().norm().array() * (static_cast<float>(rows) / steepest);
      by_seen_.array().colwise() /= lengths.max(1);
      const Eigen::ArrayXd weights = (trust_ * now.weights).cast<double>();
      const Eigen::ArrayXd later =
          soft_values(moments_[t + 1]).cast<double>() + units.value_center() / units.value_scale();
      gradient_.next_states = by_seen_.cast<double>() * factors.asDiagonal();
      gradient_.rewards = -weights / units.value_scale();
      gradient_.next_states += gradient_.rewards.asDiagonal() * now.bonus_slopes;
      gradient_.end_chances = player_.stage.discount * weights * later;
      now.world->backward(now.move, gradient_);
      by_seen_ = (gradient_.states * scales.asDiagonal()).cast<float>();
      player_.actor->add_to_codes(gradient_.actions, by_codes_);
    }
    if (doubt(t) > 0) {
      const ConstFloatBatch slopes =
          player_.critics.slopes(now.seen, now.choices.codes, -doubt(t) * now.weights);
      by_seen_ += slopes.leftCols(states);
      by_codes_ += slopes.rightCols(by_codes_.cols());
    }
    player_.actor->backward(now.choices, by_codes_, now.weights, t > 0);
    if (t > 0) by_seen_ += now.choices.network.input_gradient();
  }
}

void ImaginedPaths::add_lessons(Lessons& lessons, Rng& rng) const {
  if (steps_ == 0) return;
  for (const Index t : {Index{0}, rng.index(steps_)}) {
    const Moment& moment = moments_[t];
    lessons.add(moment.seen, moment.choices.codes, moment.returns, trust_ * moment.weights);
  }
}

}  // namespace lapsrl::detail
