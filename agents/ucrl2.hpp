#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include <lapsrl/agents/tables/counting_agent.hpp>

namespace lapsrl {

struct Ucrl2Options {
  double delta = 0.05;
  double width_scale = 1;
  std::optional<double> min_reward{};
  std::optional<double> max_reward{};
  std::uint64_t seed = 0;  ///< In an experiment, the runner derives it.

  void fields(auto& field) {
    field("delta", delta, Range{positive.low, 1}, "Probability that a confidence set is wrong.");
    field("width_scale", width_scale, non_negative, "Factor on the widths of those sets.");
    detail::reward_range_fields(field, min_reward, max_reward);
  }
};

/// Optimism with the confidence sets of UCRL2 (Jaksch, Ortner and Auer, 2010). After t steps, a
/// pair tried n times has a mean reward within sqrt(7 log(2SAt / delta) / 2n) reward ranges of its
/// average, and transitions within sqrt(14 S log(2At / delta) / n) of its frequencies in L1.
/// In a continuing task it is the original: it plans for the average reward, and again whenever a
/// pair's visits have doubled. Otherwise it plans each episode over its horizon.
class Ucrl2 final : public detail::CountingAgent {
 public:
  using Options = Ucrl2Options;

  /// Throws InputError unless states and actions are discrete and the rewards have a range.
  explicit Ucrl2(const EnvSpec& spec, const Options& options = {});

  /// The most that an episode from `state` earns in any MDP within this episode's confidence sets.
  double optimistic_value(Index state) const { return planned_value(state); }

 private:
  void back_up(const Vector& later, Index steps, std::span<double> values, Rng& rng) override;
  /// The largest mean of `later` over chances within `radius` of the pair's frequencies.
  /// `ascending` lists the outcomes in the order of `later`.
  double best_expectation(Index pair, double radius, const Vector& later,
                          std::span<const Index> ascending) const;
  void before_continuing() override;
  void after_visit(Index pair) override;
  void lose_plan() override { plan_is_due_ = true; }
  void persist_continuing(Archive& cache) override;

  Options options_;
  Vector planned_visits_;  ///< In a continuing task, as they were at the last plan.
  bool plan_is_due_ = true;
};

}  // namespace lapsrl
