#pragma once

#include <lapsrl/core/reward_doubts.hpp>
#include <lapsrl/core/transition_store.hpp>
#include <lapsrl/planners/planner.hpp>

namespace lapsrl {

/// A planner that also learns from real transitions, and keeps what it has learned from one world
/// to the next, as a policy or a value. It needs an agent with a model, so the oracle refuses it.
class LearningPlanner : public Planner {
 public:
  /// Is called once, by the agent that takes it, before any load or plan().
  virtual void prepare(const EnvSpec& /*spec*/) {}
  /// Follows that, if the model has doubts, which outlast the planner. An agent that plans on a
  /// point estimate does not `draw`, and its planner must then not explore by them.
  virtual void heed(const RewardDoubts& /*doubts*/, bool /*draws*/) {}
  /// If it has a number, it wants a new world after so many steps, and not for each episode.
  virtual std::optional<Index> steps_per_world() const { return {}; }

  /// Is called before each act(), and so after plan(), with all that the model holds. Those of a
  /// warm-up, and of any episode without a plan, are there at the next call. Learn only here, as
  /// plan() is called again after a load.
  virtual void learn(const TransitionStore& transitions, Rng& rng) = 0;

  /// Saves or loads what it has learned. That lasts into later releases, unlike what persist()
  /// keeps. A file that another planner wrote leaves it as it is, to learn from the transitions.
  void persist_lasting(Archive& archive);

 private:
  /// Names what it has learned; see core/archive.hpp. A load comes before any plan().
  virtual void persist_learned(Archive& archive) = 0;
};

}  // namespace lapsrl
