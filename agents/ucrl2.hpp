#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include <lapsrl/agents/abilities.hpp>
#include <lapsrl/agents/agent.hpp>
#include <lapsrl/agents/lanes/lane_clocks.hpp>
#include <lapsrl/core/known_masks.hpp>
#include <lapsrl/core/math.hpp>

namespace lapsrl {

struct Ucrl2Options {
  double delta = 0.05;
  double width_scale = 1;
  std::optional<double> min_reward{};
  std::optional<double> max_reward{};
  std::uint64_t seed = 0;  ///< In an experiment, the runner derives it.

  void fields(auto& field) {
    field("delta", delta, Range{positive.low, 1}, "Chance that a confidence set is wrong.");
    field("width_scale", width_scale, non_negative, "Factor on the widths of those sets.");
    field("min_reward", min_reward,
          "Least reward. A lower one seen takes its place. Default: the least seen.");
    field("max_reward", max_reward,
          "Most reward. A higher one seen takes its place. Default: the range ends at the most "
          "seen, and bounds may lie above it.");
  }
};

/// Optimism with the confidence sets of UCRL2 (Jaksch, Ortner and Auer, 2010). After t steps, a
/// pair tried n times has a mean reward within sqrt(7 log(2SAt / delta) / 2n) reward ranges of its
/// average, and transitions within sqrt(14 S log(2At / delta) / n) of its frequencies in L1.
/// In a continuing task it is the original: it plans for the average reward, and again whenever a
/// pair's visits have doubled. Otherwise it plans each episode over its horizon.
class Ucrl2 final : public Agent, public HasPolicy, public PlaysInLanes {
 public:
  using Options = Ucrl2Options;

  /// Throws InputError unless states and actions are discrete and the rewards have a range.
  explicit Ucrl2(const EnvSpec& spec, const Options& options = {});

  void begin_episode() override;
  Action act(const Observation& observation) override { return act_within(observation, {}); }
  /// Throws InputError before the first begin_episode() and past the horizon.
  Action act_within(const Observation& observation, const Mask& mask) override;
  void observe(const Observation& observation, const Action& action, const Step& step) override;
  /// That of the frequencies seen. It shuns the pairs that are untried.
  Policy policy() override;
  void switch_lane(Index lane) override { lanes_.switch_to(lane, time_, spec_.horizon); }
  void reseed(std::uint64_t seed) override { rng_ = rng_.branch(seed); }
  void persist(Archive& archive) override;

  /// The most that an episode from `state` earns in any MDP within this episode's confidence sets.
  double optimistic_value(Index state) const { return best_at(state, 0); }

 private:
  /// The length of the range of the rewards, as stated or seen.
  double reward_range() const;
  /// Overwrites column `time` of the values with the most that a step, and then `later`, can earn.
  void back_up(const Vector& later, Index time);
  void plan_episode();
  void plan_endless();
  Eigen::Map<const Vector> values_at(Index state, Index time) const;
  /// The highest of those that the state allows.
  double best_at(Index state, Index time) const;
  /// The largest mean of `later` over chances within `radius` of the pair's frequencies.
  /// `ascending` lists the outcomes in the order of `later`.
  double best_expectation(Index pair, double radius, const Vector& later,
                          std::span<const Index> ascending) const;

  EnvSpec spec_;
  FiniteStates states_;
  Options options_;
  Rng rng_;
  /// A column for each pair, with a row for each next state and, last, one for termination if the
  /// environment has it.
  Matrix counts_;
  Vector visits_;
  Vector planned_visits_;  ///< In a continuing task, as they were at the last plan.
  bool plan_is_due_ = true;
  Vector mean_rewards_;
  Range seen_{infinity, -infinity};  ///< The least and the most reward so far.
  Matrix values_;                    ///< A row for each pair, and a column for each step.
  Index time_;
  detail::LaneClocks lanes_;
  KnownMasks masks_;
  Vector starts_;  ///< How many episodes have begun in each state.
};

}  // namespace lapsrl
