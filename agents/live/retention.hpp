#pragma once

#include <lapsrl/agents/abilities.hpp>
#include <lapsrl/agents/live_agent.hpp>
#include <lapsrl/core/data/rows.hpp>

namespace lapsrl::detail {

/// Teaches an agent rewards, and takes old ones back as a window or a discount asks.
///
/// Agents have no weights for their data, so a discount keeps each reward with a chance that falls
/// as its weight would. A window of 1 / (1 - discount) rewards does that if its oldest mostly
/// rejoins at the back, in place of leaving.
class Retention {
 public:
  /// `live` is the side of `agent` that forgets, and both must outlast this. Throws OptionError if
  /// it cannot and must, or the options contradict each other.
  Retention(const LiveAgentOptions& options, Agent& agent, LearnsLive& live, Index features);

  void learn(const Observation& context, Index action, double reward);
  /// How many it has been given, with those since forgotten.
  Index learned() const { return learned_; }

  void persist(Archive& archive, Index arms);

 private:
  void teach(const Observation& context, Index action, double reward);

  Agent& agent_;
  LearnsLive& live_;
  Index capacity_;  ///< 0 if nothing is forgotten.
  bool discounts_;
  Rng rng_;
  Index learned_ = 0;
  Rows remembered_;  ///< The features, action and reward of each lesson that may be forgotten.
};

}  // namespace lapsrl::detail
