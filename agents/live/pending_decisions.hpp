#pragma once

#include <functional>
#include <map>

#include <lapsrl/agents/live_agent.hpp>

namespace lapsrl::detail {

/// The decisions of a LiveAgent that await their rewards, by the ids that this gives them.
///
/// Copies of an agent, from a file or a fork, cannot tell each other which ids they have used. So
/// each counts up from a random start of its own. Among L copies that make N decisions in all, the
/// chance that any id repeats is about L N / 2^53.
class PendingDecisions {
 public:
  struct Choice {
    Observation context;
    Index action = 0;
  };

  PendingDecisions();

  DecisionId add(Choice choice);
  /// Both throw InputError unless the id is pending.
  const Choice& at(DecisionId id) const { return find(id)->second.choice; }
  void erase(DecisionId id) { entries_.erase(find(id)); }
  /// Oldest first.
  std::vector<DecisionId> ids() const;
  /// No later id is under this one.
  void skip_to(DecisionId id);

  /// `check` may refuse a context that is loaded.
  void persist(Archive& archive, Index features, Index arms,
               const std::function<void(const Observation&)>& check);

 private:
  struct Entry {
    Choice choice;
    Index age_rank = 0;
  };
  using Entries = std::map<DecisionId, Entry>;

  Entries::const_iterator find(DecisionId id) const;

  Entries entries_;
  Index added_ = 0;
  DecisionId least_ = 0;  ///< From skip_to().
  DecisionId next_;
  DecisionId end_ = 1;   ///< Past every id that was given out here, or before the file was saved.
  std::uint64_t forks_;  ///< Of the process, when `next_` was drawn.
};

}  // namespace lapsrl::detail
