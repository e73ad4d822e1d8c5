#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <lapsrl/agents/abilities.hpp>
#include <lapsrl/agents/agent.hpp>
#include <lapsrl/agents/lanes/lane_clocks.hpp>
#include <lapsrl/core/known_masks.hpp>
#include <lapsrl/core/math.hpp>

namespace lapsrl::detail {

/// Declares the options that every CountingAgent has.
void reward_range_fields(auto& field, std::optional<double>& min_reward,
                         std::optional<double>& max_reward) {
  field("min_reward", min_reward,
        "The lowest possible reward. A lower observed reward replaces it. Default: the lowest "
        "observed.");
  field("max_reward", max_reward,
        "The highest possible reward. A higher observed reward replaces it. Default: the highest "
        "observed, which confidence bounds may then exceed.");
}

/// The loop of the tabular baselines: count transitions, plan each episode by backward induction,
/// and take the action of the highest value. They differ only in back_up().
class CountingAgent : public Agent, public HasPolicy, public PlaysInLanes {
 public:
  void begin_episode() final;
  Action act(const Observation& observation) final { return act_within(observation, {}); }
  /// Throws InputError before the first begin_episode() and past the horizon.
  Action act_within(const Observation& observation, const Mask& mask) final;
  void observe(const Observation& observation, const Action& action, const Step& step) final;
  /// That of the frequencies seen. It shuns the pairs that are untried.
  Policy policy() final;
  void switch_lane(Index lane) final { lanes_.switch_to(lane, time_, spec_.horizon); }
  void reseed(std::uint64_t seed) final { rng_ = rng_.branch(seed); }
  void persist(Archive& archive) final;

  /// What the present plan expects from `state`, at step `time` of an episode.
  double planned_value(Index state, Index time = 0) const;

 protected:
  struct Setup {
    std::string_view name;  ///< It must outlast the agent.
    std::optional<double> min_reward;
    std::optional<double> max_reward;
    std::uint64_t seed;
    /// Whether it takes continuing tasks, by the functions for them below.
    bool continues = false;
  };

  /// Throws InputError unless states and actions are discrete and the rewards have a range.
  CountingAgent(const EnvSpec& spec, const Setup& setup);

  /// Overwrites `values` with that of each pair when `steps` are left, this one included. `later`
  /// has the value of each outcome.
  virtual void back_up(const Vector& later, Index steps, std::span<double> values, Rng& rng) = 0;

  // A continuing task has one plan for all steps, which its agent renews by plan_step().
  virtual void before_continuing() {}
  virtual void after_visit(Index /*pair*/) {}
  /// Is called when a load has found no such plan.
  virtual void lose_plan() {}
  /// Saves or loads more of that plan, in its cache.
  virtual void persist_continuing(Archive& /*cache*/) {}
  void plan_step(const Vector& later) { plan_step(later, 0, rng_); }

  const EnvSpec& spec() const { return spec_; }
  Index states() const { return states_.count(); }
  /// A column for each pair, with a row for each outcome: the next states and, last, termination if
  /// the environment has it.
  const Matrix& counts() const { return counts_; }
  const Vector& visits() const { return visits_; }
  const Vector& mean_rewards() const { return mean_rewards_; }
  /// The mean of `function(outcome)` under the frequencies of a pair, or 0 if it is untried.
  double average(Index pair, auto function) const {
    double sum = 0;
    for (const Index outcome : outcomes_[pair]) sum += counts_(outcome, pair) * function(outcome);
    return sum / std::max(visits_[pair], 1.0);
  }

  /// The least and the most reward, as stated or seen. An end that is neither is infinite.
  Range rewards() const;
  /// The length of a range, or an arbitrary one in its units if it has none.
  static double length(Range range);
  /// What a step may add to a return: rewards(), with the 0 of the steps after a termination.
  Range step_returns() const;

 private:
  void plan_episode(Rng& rng);
  void plan_step(const Vector& later, Index time, Rng& rng);
  Eigen::Map<const Vector> values_at(Index state, Index time) const;
  /// Makes again what follows from the counts.
  void index_counts();

  EnvSpec spec_;
  Setup setup_;
  FiniteStates states_;
  Rng rng_;
  Matrix counts_;
  std::vector<std::vector<Index>> outcomes_;  ///< Those that each pair has had, in ascending order.
  Vector visits_;
  Vector mean_rewards_;
  Range seen_{infinity, -infinity};  ///< The least and the most reward so far.
  Matrix values_;                    ///< A row for each pair, and a column for each step.
  Index time_;
  LaneClocks lanes_;
  KnownMasks masks_;
  Vector starts_;  ///< How many episodes have begun in each state.
};

}  // namespace lapsrl::detail
