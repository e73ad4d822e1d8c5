#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include <lapsrl/agents/ucrl2.hpp>
#include <lapsrl/core/archive.hpp>
#include <lapsrl/planners/frozen/freezing.hpp>
#include <lapsrl/planners/greedy.hpp>

namespace lapsrl {

Ucrl2::Ucrl2(const EnvSpec& spec, const Options& options)
    : spec_(spec),
      states_(tabulate_states(spec, "ucrl2")),
      options_(validated(options)),
      rng_(derive_seed(options.seed, 0, "agent")),
      time_(spec.horizon),
      masks_(spec) {
  spec.require_time_limit("ucrl2");
  if (options.max_reward.value_or(infinity) <= options.min_reward.value_or(-infinity)) {
    throw OptionError("max_reward", "must be above min_reward");
  }
  const Index states = states_.count();
  const Index pairs = states * spec.action_space.count();
  counts_.setZero(states + (spec.may_terminate ? 1 : 0), pairs);
  starts_.setZero(counts_.rows());
  visits_.setZero(pairs);
  mean_rewards_.setZero(pairs);
  planned_visits_.setZero(pairs);
  values_.setZero(pairs, spec.continuing ? 1 : spec.horizon);
}

void Ucrl2::begin_episode() {
  if (!spec_.continuing && lanes_.present() == 0) plan_episode();
  time_ = 0;
}

double Ucrl2::reward_range() const {
  const double low = std::min(options_.min_reward.value_or(infinity), seen_.low);
  const double high = std::max(options_.max_reward.value_or(-infinity), seen_.high);
  if (high > low) return high - low;
  // While all rewards are equal, any length would do that rounding does not hide.
  return high == low && high != 0 ? std::abs(high) : 1;
}

void Ucrl2::back_up(const Vector& later, Index time) {
  const Index states = states_.count();
  const double log_term = std::log(2 * static_cast<double>(spec_.action_space.count()) *
                                   (visits_.sum() + 1) / options_.delta);
  const double reward_width =
      reward_range() * std::sqrt(3.5 * (log_term + std::log(static_cast<double>(states))));
  // The most that has been seen is no bound, or no pair could promise more than the best known.
  const double most = options_.max_reward ? std::max(*options_.max_reward, seen_.high) : infinity;
  const double untried = options_.max_reward ? most
                         : visits_.sum() > 0 ? seen_.high + reward_width
                                             : reward_width;
  const double radius = std::sqrt(14 * static_cast<double>(counts_.rows()) * log_term);
  const Vector shrink = options_.width_scale / visits_.array().max(1).sqrt();

  std::vector<Index> ascending(later.size());
  std::iota(ascending.begin(), ascending.end(), 0);
  std::ranges::sort(ascending, {}, [&](Index outcome) { return later[outcome]; });
  for (Index pair = 0; pair < visits_.size(); ++pair) {
    values_(pair, time) = visits_[pair] == 0
                              ? untried + later[ascending.back()]
                              : std::min(mean_rewards_[pair] + reward_width * shrink[pair], most) +
                                    best_expectation(pair, radius * shrink[pair], later, ascending);
  }
}

void Ucrl2::plan_episode() {
  Vector later = Vector::Zero(counts_.rows());
  for (Index time = spec_.horizon - 1; time >= 0; --time) {
    back_up(later, time);
    for (Index state = 0; state < states_.count(); ++state) later[state] = best_at(state, time);
  }
}

// Extended value iteration, until the gains of all states agree within 1 / sqrt(t) reward ranges.
void Ucrl2::plan_endless() {
  // With a width_scale near 0, the best MDP can be periodic, or have several gains for ever.
  constexpr double damping = 0.9;
  constexpr int most_sweeps = 10'000;
  const double accuracy = reward_range() / std::sqrt(visits_.sum() + 1);
  Vector later = Vector::Zero(counts_.rows());
  Vector gains(later.size());
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    back_up(later, 0);
    for (Index state = 0; state < later.size(); ++state)
      gains[state] = best_at(state, 0) - later[state];
    if (gains.maxCoeff() - gains.minCoeff() < accuracy) break;
    later.array() += damping * (gains.array() - gains.minCoeff());
  }
  planned_visits_ = visits_;
  plan_is_due_ = false;
}

// Half the radius of probability moves to the best outcome, from the worst ones first. Summing the
// shortfalls from the best makes equal values tie exactly, so that chance decides between them.
double Ucrl2::best_expectation(Index pair, double radius, const Vector& later,
                               std::span<const Index> ascending) const {
  const double best = later[ascending.back()];
  double movable = radius / 2 * visits_[pair];
  double shortfall = 0;
  for (const Index outcome : ascending) {
    const double moved = std::min(movable, counts_(outcome, pair));
    movable -= moved;
    shortfall += (counts_(outcome, pair) - moved) * (best - later[outcome]);
  }
  return best - shortfall / visits_[pair];
}

Eigen::Map<const Vector> Ucrl2::values_at(Index state, Index time) const {
  const Index actions = spec_.action_space.count();
  return {&values_(state * actions, time), actions};
}

double Ucrl2::best_at(Index state, Index time) const {
  if (masks_.empty()) return values_at(state, time).maxCoeff();
  return masked(values_at(state, time), masks_.at(states_.observation(state))).maxCoeff();
}

Policy Ucrl2::policy() {
  detail::require_data(visits_.sum() > 0);
  FiniteMdp mdp(counts_.rows(), spec_.action_space.count());
  mdp.terminal.back() = spec_.may_terminate;
  mdp.transitions.leftCols(visits_.size()) =
      counts_ * visits_.cwiseMax(1).cwiseInverse().asDiagonal();
  mdp.rewards.head(visits_.size()) = mean_rewards_;
  const std::vector<bool> tried(visits_.begin(), visits_.end());
  return detail::freeze_table(SparseMdp(mdp).shunning_untried(tried), spec_, starts_, masks_);
}

Action Ucrl2::act_within(const Observation& observation, const Mask& mask) {
  if (time_ == spec_.horizon) {
    throw InputError("call begin_episode() before the first act() of each episode");
  }
  spec_.observation_space.check(observation, "the observation");
  check_mask(mask, spec_.action_space);
  masks_.add(observation, mask);
  if (spec_.continuing && plan_is_due_) plan_endless();
  const Index state = states_.number(observation);
  const Index time = time_++;
  if (time == 0) ++starts_[state];
  const auto values = values_at(state, spec_.continuing ? 0 : time);
  return mask.empty() ? random_argmax(values, rng_) : random_argmax(masked(values, mask), rng_);
}

void Ucrl2::observe(const Observation& observation, const Action& action, const Step& step) {
  spec_.check(observation, action, step);
  const Index pair = states_.number(observation) * spec_.action_space.count() + action.index();
  ++counts_(step.terminated ? counts_.rows() - 1 : states_.number(step.observation), pair);
  mean_rewards_[pair] += (step.reward - mean_rewards_[pair]) / ++visits_[pair];
  plan_is_due_ = plan_is_due_ || visits_[pair] >= 2 * planned_visits_[pair];
  seen_ = {std::min(seen_.low, step.reward), std::max(seen_.high, step.reward)};
}

void Ucrl2::persist(Archive& archive) {
  constexpr double largest = std::numeric_limits<double>::max();
  archive.same("agent", "ucrl2");
  archive.require(archive.spaces(spec_) == 0, "ucrl2 has no arms");
  archive("rng", rng_);
  archive("counts", counts_, counts_.rows(), counts_.cols());
  archive.require(counts_.minCoeff() >= 0 && counts_.maxCoeff() <= 0x1p53 &&
                      counts_ == counts_.array().round().matrix(),
                  "a count is not a whole number from 0 to 2^53");
  archive("mean rewards", mean_rewards_, mean_rewards_.size());
  archive("least reward", seen_.low, Range{-largest, infinity});
  archive("most reward", seen_.high, Range{-infinity, largest});
  archive.require(seen_.low <= seen_.high || counts_.sum() == 0, "the rewards have no range");
  if (archive.has("starts")) archive("starts", starts_, starts_.size());
  archive.require(starts_.minCoeff() >= 0, "a count is negative");
  if (archive.loading() ? archive.has("masks") : !masks_.empty()) archive("masks", masks_);
  Index time = time_;
  archive("time", time);
  const bool kept =
      archive.cache("plan", cache_key(values_.cols(), spec_.continuing), [&](Archive& cache) {
        cache("values", values_, values_.rows(), values_.cols());
        if (!spec_.continuing) return;
        cache("planned visits", planned_visits_, planned_visits_.size());
        cache("due", plan_is_due_);
      });
  if (!archive.loading()) return;
  visits_ = counts_.colwise().sum();
  if (!kept) plan_is_due_ = true;
  if (!kept) begin_episode();
  time_ = std::min(time, spec_.horizon);
}

}  // namespace lapsrl
