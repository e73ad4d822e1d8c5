#pragma once

#include <lapsrl/planners/actor_critic.hpp>
#include <lapsrl/planners/learning/drift.hpp>
#include <lapsrl/planners/learning/imagined_paths.hpp>
#include <lapsrl/planners/learning/trust.hpp>

namespace lapsrl::detail {

/// ActorCritic on one task.
class PolicyLearner {
 public:
  PolicyLearner(const EnvSpec& spec, const ActorCriticOptions& options);
  PolicyLearner(const PolicyLearner&) = delete;
  PolicyLearner& operator=(const PolicyLearner&) = delete;
  ~PolicyLearner() = default;

  /// The doubts must outlast it.
  void heed(const RewardDoubts& doubts, double optimism);
  /// Both must last until the next.
  void enter(const DifferentiableDynamics& world, const KnownMasks& masks);
  /// Does the updates that the transitions have earned, but for those that would make a step long.
  void learn(const TransitionStore& transitions, Rng& rng);
  /// Does them all, and enough for a first policy where they are few.
  void catch_up(const TransitionStore& transitions, Rng& rng);
  Action act(const Observation& observation, const Mask& mask, Rng& rng);
  Policy::Layers frozen() const;
  double value(const Observation& start, Rng& rng);

  void persist(Archive& archive);

 private:
  double trust() const { return options_.trust.value_or(trust_.share()); }
  Stance stance() const { return {trust(), player_.stage.caution}; }
  void set_stage();
  void pay(Rng& rng);
  void update(Rng& rng);
  void follow_units();
  /// Real states, and some at which earlier paths ended.
  const Matrix& pick_starts(Index count, Rng& rng);
  void improve_continuous(Rng& rng);
  void improve_discrete(Rng& rng);
  void add_real_lessons(Rng& rng);
  void keep_loose_ends(Rng& rng);

  ActorCriticOptions options_;
  Stages stages_;
  Space actions_;
  Index warmup_;  ///< Random actions that come first, to show what each one does.
  const RewardDoubts* doubts_ = nullptr;
  Experience experience_;
  Player player_;
  ImaginedPaths paths_;
  Trust trust_;
  Drift drift_;
  Index updates_ = 0;
  Index paid_ = 0;  ///< The transitions whose updates are done or owed.
  double owed_ = 0;
  Index searching_steps_ = 0;  ///< Those paid for while rewards told no state from another.
  Matrix loose_ends_;          ///< A row for each path that the next update carries on.

  Transitions batch_;
  Vector discounts_;
  Eigen::MatrixXf seen_;
  Eigen::MatrixXf codes_;
  Eigen::ArrayXf values_;
  Choices choices_;
  Lessons lessons_;
};

}  // namespace lapsrl::detail
