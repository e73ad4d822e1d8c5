#pragma once

#include <lapsrl/agents/live/ledger.hpp>
#include <lapsrl/core/data/feature_map.hpp>
#include <lapsrl/core/store/decision_store.hpp>

namespace lapsrl::detail {

/// The ledger of an agent with a store. A reward is written first, and every worker, this one too,
/// then learns it from the store. So all learn the same rewards in the same order, and a write that
/// fails has taught nothing.
class StoreLedger final : public Ledger {
 public:
  /// Opens or creates the store, and adds the arms and the slots of the learner's problem that it
  /// lacks. `learner` must outlast it.
  StoreLedger(Learner& learner, const LiveAgentOptions& options);

  bool is_log() const override { return true; }
  void follow() override;

  const DecisionRecord* find(DecisionId id) override;
  std::optional<DecisionId> find(std::string_view event) override { return store_.find(event); }
  Index count_pending() const override { return store_.tally().pending(); }
  std::vector<DecisionId> pending(Index most) override;

  void add(std::span<DecisionRecord> slate, const OfferRecord& offer) override;
  void reward(DecisionId id, double reward, bool is_default) override {
    store_.add_reward(id, reward, is_default);
  }
  void discard(DecisionId id) override { store_.discard(id); }
  void correct(DecisionId id, double reward) override { store_.correct(find(id)->lesson, reward); }
  void add_lesson(DecisionRecord lesson) override;

  void change_arm(const std::function<ArmChange()>& plan) override;
  void widen(Index slots) override;
  void skip_ids_to(DecisionId id) override;

 private:
  void begin() override;
  void commit() override;
  void roll_back() noexcept override;

  /// The store's arms. Requires a tally.
  LiveArms read_arms();
  void add_missing_arms();
  void follow_arms();
  /// Has the learner start over, and so be taught all that the store has.
  void restart();
  void check(const ArmChange& change, const LiveArms& arms) const;
  bool fits(const DecisionRecord& record) const;
  void learn(const DecisionRecord& lesson);

  Learner& learner_;
  DecisionStore store_;
  /// Between the contexts of the learner and of the store.
  FeatureMap to_store_;
  FeatureMap from_store_;
  std::uint64_t forks_;
  /// Whether the learner may have something that the store has not.
  bool needs_restart_ = true;
  bool is_writing_ = false;  ///< Otherwise the tally may be out of date.
  Index corrections_ = 0;    ///< How many the learner has.
  /// No decision before this one is pending: now, and when the transaction began.
  DecisionId first_pending_ = 0;
  DecisionId committed_first_pending_ = 0;
  DecisionRecord found_;
};

}  // namespace lapsrl::detail
