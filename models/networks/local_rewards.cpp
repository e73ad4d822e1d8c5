#include <algorithm>
#include <cmath>

#include <lapsrl/core/numerics/deviation.hpp>
#include <lapsrl/core/numerics/evenly_spread.hpp>
#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/models/networks/dynamics_prior.hpp>
#include <lapsrl/models/networks/local_rewards.hpp>

namespace lapsrl::detail {
namespace {

constexpr double search_spreads = 20;
/// The deviation after a prize, as shares of its gain. At 1, a policy prefers new states to prizes.
/// At the last share from the start, it gives up a prize before it has learned the way.
constexpr double first_share = 0.3;
constexpr double last_share = 0.05;
constexpr double outweighing_costs = 3;  ///< In widths of their range.
constexpr double prizes_to_halve = 100;

}  // namespace

LocalRewards::LocalRewards(const EnvSpec& spec, std::optional<double> search_scale)
    : states_(spec.observation_space.dimension()),
      horizon_(spec.horizon),
      search_scale_(search_scale),
      seen_(states_ + 1),
      visits_(states_) {}

void LocalRewards::announce(const TransitionStore& store, const Action& action, const Step& step) {
  if (!step.diverged) {
    for (Index j = 0; j < states_; ++j) seen_.add(j, step.observation[j]);
    const bool is_first_prize = ends_search(step.reward);
    if (is_first_prize) take_first_prize(step);
    if (first_prize_ && step.reward > first_prize_->bar) ++prizes_;
    if (!step.terminated) add_reward(step.reward);

    const bool has_grown = size_ >= measured_size_ + std::min<Index>(measured_size_ / 4, 500);
    if (has_grown) measure_states();
    if (has_grown || is_first_prize) measure_rewards(store, action, step);
    if (!step.terminated) visits_.add(step.observation.vector());
  }
  ++size_;
}

void LocalRewards::add_reward(double reward) {
  seen_.add_reward(states_, reward, horizon_);
  trend_ += (seen_.tamed(states_, reward) - trend_) / 100;
  trend_squares_ += square(trend_);
}

bool LocalRewards::ends_search(double reward) const {
  constexpr Index shortest_search = 100;
  constexpr double glitch = 10'000;  // A gain of so many times the costs' width.
  const ValueRange& costs = seen_.range(states_);
  const double gain = reward - costs.high;
  return is_searching_ && size_ >= shortest_search && gain > costs.width() &&
         (costs.width() == 0 || gain < glitch * costs.width());
}

void LocalRewards::take_first_prize(const Step& step) {
  const double usual = seen_.range(states_).high;
  first_prize_ = {size_, (usual + step.reward) / 2};
  costs_width_ = seen_.range(states_).width();
  // One that ends the task is worth no more to a step than its share of an episode.
  gain_ = (step.reward - usual) / static_cast<double>(step.terminated ? horizon_ : 1);
  if (!step.terminated) seen_.believe(states_, step.reward);
}

void LocalRewards::measure_states() {
  measured_size_ = size_ + 1;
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

void LocalRewards::measure_rewards(const TransitionStore& store, const Action& action,
                                   const Step& step) {
  Transitions sample;
  store.gather(evenly_spread(size_, 1000), sample);
  Matrix actions(sample.actions.rows() + 1, sample.actions.cols());
  actions << sample.actions, action.vector().transpose();
  Vector rewards(actions.rows());
  rewards << sample.rewards, step.reward;
  for (double& reward : rewards) reward = seen_.tamed(states_, reward);

  const bool has_ended = sample.terminated.any() || step.terminated;
  const double scale =
      first_prize_ ? 0
                   : least_reward_scale(actions.transpose(), rewards, has_ended, search_spreads);
  is_searching_ = scale > 0;
  if (is_searching_) {
    deviation_ = search_scale_.value_or(scale);
    return;
  }
  const ValueRange& range = seen_.range(states_);
  const Eigen::ArrayXd usual = rewards.cwiseMax(range.low).cwiseMin(range.high);
  const double spread = deviation_of(usual);
  // Doubt adds up along a path, so rewards that cancel out, as a potential's do, are no scale for
  // it.
  const double lasting = std::sqrt(trend_squares_ / static_cast<double>(size_ + 1));
  deviation_ = first_prize_ ? std::max(first_share * spread, hope()) : std::min(spread, lasting);
}

// Doubt is there to outweigh the costs of moving. Any more draws the policy away from its prize.
double LocalRewards::hope() const {
  const double at_first = std::min(first_share * gain_, outweighing_costs * costs_width_);
  return std::max(at_first / (1 + prizes_ / prizes_to_halve), last_share * gain_);
}

void LocalRewards::measure(const Matrix& states, Vector& deviations, Matrix* slopes) const {
  visits_.count(states, counts_, slopes);
  deviations = deviation_ * (1 + counts_).rsqrt();
  if (slopes != nullptr) slopes->array().colwise() *= -deviations.array() / (2 * (1 + counts_));
}

}  // namespace lapsrl::detail
