#pragma once

#include <functional>
#include <span>

#include <lapsrl/agents/live/learner.hpp>

namespace lapsrl::detail {

/// Where a LiveAgent's decisions and their outcomes are written down. A ledger has a Learner, and
/// teaches it each reward and each change of the arms: at once, or at the next follow().
class Ledger {
 public:
  virtual ~Ledger() = default;

  /// Whether it is a log, which wants each decision's time, offer and propensity.
  virtual bool is_log() const = 0;
  /// Teaches what has been written since the last call, by this worker or another.
  virtual void follow() {}

  /// Runs `body` with no other writer. It must check all before it changes anything, as only a
  /// store can take changes back.
  void write(auto body) {
    try {
      begin();
      body();
      commit();
    } catch (...) {
      roll_back();
      throw;
    }
  }

  /// Null if it is unknown. It lasts until the next call.
  virtual const DecisionRecord* find(DecisionId id) = 0;
  /// The id of the event's first slot.
  virtual std::optional<DecisionId> find(std::string_view event) = 0;
  virtual Index count_pending() const = 0;
  /// The oldest, and no more than `most`.
  virtual std::vector<DecisionId> pending(Index most) = 0;

  // These are for the body of write().

  /// Gives the slate its ids, and may take its contexts and events.
  virtual void add(std::span<DecisionRecord> slate, const OfferRecord& offer) = 0;
  /// Requires a pending decision, as the next does.
  virtual void reward(DecisionId id, double reward, bool is_default) = 0;
  virtual void discard(DecisionId id) = 0;
  /// Requires one that has the default reward.
  virtual void correct(DecisionId id, double reward) = 0;
  /// A decision that was made elsewhere, with its reward.
  virtual void add_lesson(DecisionRecord lesson) = 0;

  // These write by themselves, and the learner has them on their return.

  /// Makes the change that `plan` gives for the arms as they then are.
  virtual void change_arm(const std::function<ArmChange()>& plan) = 0;
  virtual void widen(Index slots) = 0;
  /// No later id is under this one.
  virtual void skip_ids_to(DecisionId id) = 0;

 protected:
  virtual void begin() {}
  virtual void commit() {}
  virtual void roll_back() noexcept {}
};

}  // namespace lapsrl::detail
