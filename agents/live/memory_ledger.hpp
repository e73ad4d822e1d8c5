#pragma once

#include <list>
#include <unordered_map>

#include <lapsrl/agents/live/ledger.hpp>

namespace lapsrl::detail {

/// The ledger of an agent without a store. It holds the pending decisions, and the last settled
/// ones that have an event or the default reward.
///
/// Copies of an agent, from a file or a fork, cannot tell each other which ids they have used. So
/// each counts up from a random start of its own. Among L copies that make N decisions in all, the
/// chance that any id repeats is about L N / 2^53.
class MemoryLedger final : public Ledger {
 public:
  /// `learner` must outlast it.
  MemoryLedger(Learner& learner, const LiveAgentOptions& options);

  bool is_log() const override { return false; }
  const DecisionRecord* find(DecisionId id) override;
  std::optional<DecisionId> find(std::string_view event) override;
  Index count_pending() const override { return std::ssize(pending_); }
  std::vector<DecisionId> pending(Index most) override;

  void add(std::span<DecisionRecord> slate, const OfferRecord& offer) override;
  void reward(DecisionId id, double reward, bool is_default) override;
  void discard(DecisionId id) override { settle(places_.find(id), Outcome::discarded); }
  void correct(DecisionId id, double reward) override;
  void add_lesson(DecisionRecord lesson) override {
    learner_.learn(lesson.context, lesson.slot, lesson.action, lesson.reward);
  }

  void change_arm(const std::function<ArmChange()>& plan) override { learner_.change(plan()); }
  void widen(Index slots) override { learner_.widen(slots); }
  void skip_ids_to(DecisionId id) override { least_ = std::max(least_, id); }

  /// `check` may refuse a context that is loaded.
  void persist(Archive& archive, const std::function<void(const Observation&)>& check);

 private:
  using Records = std::list<DecisionRecord>;
  using Places = std::unordered_map<DecisionId, Records::iterator>;

  /// The first of so many ids in a row.
  DecisionId take_ids(Index count);
  /// Returns false if its id is taken.
  bool insert(Records& records, DecisionRecord&& record);
  void settle(Places::iterator place, Outcome outcome);
  void release_event(const DecisionRecord& dropped);
  void persist_record(Archive& archive, DecisionRecord& record) const;

  Learner& learner_;
  Index max_settled_;
  /// Each is oldest first.
  Records pending_;
  Records settled_;
  Places places_;
  std::unordered_map<std::string, DecisionId> events_;  ///< The ids of their first slots.

  DecisionId least_ = 0;  ///< From skip_ids_to().
  DecisionId next_;
  DecisionId end_ = 1;   ///< Past every id that was given out here, or before the file was saved.
  std::uint64_t forks_;  ///< Of the process, when `next_` was drawn.
};

}  // namespace lapsrl::detail
