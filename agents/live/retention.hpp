#pragma once

#include <deque>
#include <functional>
#include <map>

#include <lapsrl/agents/abilities.hpp>
#include <lapsrl/agents/live_agent.hpp>
#include <lapsrl/core/data/rows.hpp>

namespace lapsrl::detail {

/// The agent, if it LearnsLive, or else that interface's defaults.
LearnsLive& live_side_of(Agent& agent);

/// Teaches an agent rewards, takes old ones back as a window or a discount asks, and corrects them.
/// Rewards are lessons here, numbered from 0 in the order in which they came.
///
/// Agents have no weights for their data, so a discount keeps each reward with a chance that falls
/// as its weight would. A window of 1 / (1 - discount) rewards does that if its oldest mostly
/// rejoins at the back, in place of leaving.
class Retention {
 public:
  using Conversion = std::function<Observation(const Observation&)>;

  /// `agent` must outlast this. Throws OptionError if it cannot forget and must, or the options
  /// contradict each other.
  Retention(const LiveAgentOptions& options, Agent& agent, Index features);

  void learn(const Observation& context, Index action, double reward);
  /// How many it has been given, with those since forgotten.
  Index learned() const { return learned_; }
  /// Counts, and so spares, as many of the first `lessons` as would all be forgotten after the
  /// last.
  void skip_forgotten(Index lessons);

  /// An agent that cannot revise a reward gets this only by hand_over().
  void correct(Index lesson, double reward);
  bool has_corrections() const { return !corrections_.empty(); }
  /// Whether there are corrections, and enough has been learned since the last hand_over() to pay
  /// for another.
  bool is_hand_over_due() const;

  /// Teaches a new agent what this one holds, with the corrections, and returns its Retention. Its
  /// observations are the conversions, of so many features. Throws InputError if they are not kept.
  Retention hand_over(Agent& successor, Index features, const Conversion& convert) const;

  void persist(Archive& archive, Index arms);

 private:
  Index held() const;
  /// The number of the lesson at this position among those held, and the reverse, or -1.
  Index lesson_at(Index position) const;
  Index position_of(Index lesson) const;
  /// The lesson at this position, as the agent has it. Requires its row, or a model.
  ArmReward held_at(Index position) const;
  /// It lasts until the next call.
  const Step& outcome(const Observation& context, double reward);
  void teach(const Observation& context, Index action, double reward);
  void forget_oldest();
  void attach(Agent& agent);
  void persist_rows(Archive& archive, Index arms);

  Agent* agent_ = nullptr;
  LearnsLive* live_ = nullptr;
  const Model* model_ = nullptr;  ///< The agent's, if it has one.
  bool ignores_rewards_ = false;
  Index capacity_;  ///< 0 if nothing is forgotten.
  bool discounts_;
  bool keeps_rows_ = false;
  Rng rng_;
  Step step_{.truncated = true};
  Index learned_ = 0;
  Rows rows_;                  ///< The features, action and reward of each lesson that is held.
  std::deque<Index> lessons_;  ///< Their numbers, under a discount.
  std::map<Index, double> corrections_;  ///< By lesson: those that the agent lacks.
  Index credit_ = 0;                     ///< Lessons and corrections since the last hand_over().
};

}  // namespace lapsrl::detail
