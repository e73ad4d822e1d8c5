#pragma once

#include <lapsrl/planners/planner.hpp>
#include <lapsrl/planners/search/cross_entropy.hpp>
#include <lapsrl/planners/search/rollouts.hpp>

namespace lapsrl {

/// Model-predictive control by the improved cross-entropy method (Pinneri et al., 2020). Plain CEM
/// is `{.color = 0, .keep = 0, .momentum = 0, .narrowest = 1, .act_on_mean = true}`.
/// Every action that it tries is within bounds, and a plan that leaves the finite numbers
/// ranks last.
class Icem final : public Planner {
 public:
  using Options = IcemOptions;

  /// Throws OptionError if there are more elites than plans.
  explicit Icem(const Options& options = {});
  /// It refuses discrete actions, so another planner should say what stands in the way.
  static int default_priority(const EnvSpec& spec) {
    return spec.action_space.is_discrete() ? -1 : 0;
  }

  std::string_view name() const override { return "icem"; }
  bool accepts(const World& world) const override;
  /// Refuses discrete actions, and plans that together are too large.
  void check_spec(const EnvSpec& spec) const override;
  /// Forgets all earlier plans. Throws as check_spec() does.
  bool plan(const World& world, const EnvSpec& spec) override;
  Action act(const Observation& observation, Index time, Rng& rng) override;
  void switch_lane(Index lane) override { lane_ = lane; }
  /// The return of its best plan, which covers only the steps that it looks ahead.
  std::optional<double> value(const Observation& start, Rng& rng) override;
  bool ignores_noise() const override { return true; }
  void persist(Archive& archive, bool in_episode) override;

 private:
  Options options_;
  detail::CrossEntropy search_;
  std::optional<detail::Rollouts> rollouts_;
  Index episode_length_ = 0;
  Index lane_ = 0;
};

}  // namespace lapsrl
