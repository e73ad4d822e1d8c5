#include <algorithm>
#include <cmath>

#include <lapsrl/core/numerics/evenly_spread.hpp>
#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/models/networks/dynamics_prior.hpp>
#include <lapsrl/models/networks/local_rewards.hpp>

namespace lapsrl::detail {

LocalRewards::LocalRewards(const EnvSpec& spec, std::optional<double> prize)
    : actions_(spec.action_space),
      states_(spec.observation_space.dimension()),
      horizon_(spec.horizon),
      given_prize_(prize),
      seen_(states_ + 1),
      visits_(states_) {}

void LocalRewards::announce(const TransitionStore& earlier, const Action& action,
                            const Step& step) {
  if (step.diverged) return;
  for (Index j = 0; j < states_; ++j) seen_.add(j, step.observation[j]);
  const ValueRange before = seen_.range(states_);
  const double gain = step.reward - before.high;
  // A prize that beats the costs so far by more than this is a glitch.
  constexpr double largest_prize = 10'000;
  const bool is_prize = is_searching_ && earlier.size() > 0 && gain > before.width() &&
                        (before.width() == 0 || gain < largest_prize * before.width());
  if (is_prize) seen_.believe(states_, *(first_prize_ = step.reward));
  seen_.add_reward(states_, step.reward, horizon_);
  const bool has_grown = earlier.size() >= measured_size_ + std::min<Index>(measured_size_ / 4, 500);
  if (has_grown) {
    measured_size_ = earlier.size() + 1;
    measure_states();
  }
  if (has_grown || is_prize) measure_rewards(earlier, action, step);
  if (!step.terminated) visits_.add(step.observation.vector());
}

void LocalRewards::measure_states() {
  Vector middle(states_);
  Vector factors(states_);
  for (Index j = 0; j < states_; ++j) {
    const ValueRange& range = seen_.range(j);
    middle[j] = (range.low + range.high) / 2;
    factors[j] = is_constant(Vector{{range.low, range.high}}) ? 0 : 4 / range.width();
  }
  const auto moving = std::max<Index>((factors.array() > 0).count(), 1);
  visits_.set_units(middle, factors / std::sqrt(static_cast<double>(moving)));
}

void LocalRewards::measure_rewards(const TransitionStore& earlier, const Action& action,
                                   const Step& step) {
  Transitions sample;
  earlier.gather(evenly_spread(earlier.size(), 1000), sample);
  const Index count = sample.rewards.size() + 1;
  Matrix actions(count, sample.actions.cols());
  actions << sample.actions, action.vector().transpose();
  Vector rewards(count);
  rewards << sample.rewards, step.reward;
  for (double& reward : rewards) reward = seen_.tamed(states_, reward);
  const double spread = std::sqrt((rewards.array() - rewards.mean()).square().mean());
  const double width = seen_.range(states_).width();
  const bool has_ended = sample.terminated.any() || step.terminated;
  const bool covers_range = rewards.maxCoeff() + width / 4 >= seen_.range(states_).high;
  const double prize = covers_range ? least_reward_scale(actions.transpose(), rewards, has_ended, 20) : 0;
  is_searching_ = prize > 0;
  deviation_ = is_searching_ ? given_prize_.value_or(prize) : 1 * std::max(spread, 0.05 * width);
}

void LocalRewards::measure(const Matrix& states, Vector& deviations, Matrix* slopes) const {
  visits_.count(states, counts_, slopes);
  deviations = deviation_ * (1 + counts_).rsqrt();
  if (slopes != nullptr) slopes->array().colwise() *= -deviations.array() / (2 * (1 + counts_));
}

}  // namespace lapsrl::detail
