#pragma once

#include <lapsrl/agents/live/ledger.hpp>
#include <lapsrl/core/math.hpp>

namespace lapsrl::detail {

/// A decision as a caller names it: by its id, or by an event and perhaps a slot.
struct DecisionName {
  DecisionId id = 0;
  std::optional<std::string_view> event{};
  std::optional<Index> slot{};
};

struct NamedReward {
  DecisionName name;
  double reward = 0;
};

/// Ends the waiting of decisions: with their rewards, or when their time is up.
class Rewarder {
 public:
  /// Both must outlast it. `clock` is called only under a `wait`.
  Rewarder(Learner& learner, Ledger& ledger, const LiveAgentOptions& options,
           std::function<double()> clock);

  /// Throws InputError for a default reward that the learner would refuse.
  static void check_options(const Learner& learner, const LiveAgentOptions& options);

  /// All of them, or none.
  void learn(std::span<const NamedReward> batch);
  void discard(const DecisionName& name);
  /// Settles the decisions that have waited too long, and returns whether there were any.
  bool expire();
  /// Settles the oldest, while too many are pending.
  void drop_excess();

 private:
  /// A reward that has been checked, and is no repeat.
  struct Change {
    DecisionId id;
    double reward;
    bool is_late;
    const DecisionName* name;
  };

  /// Throws InputError if it is unknown.
  const DecisionRecord& find(const DecisionName& name);
  void check(const NamedReward& given);
  /// Throws InputError if two of `changes_` are of one decision, unless they only repeat an
  /// event's.
  void drop_repeats();
  /// Ends the waiting of the oldest pending decision for as long as that `is_due`.
  bool settle_oldest(const std::function<bool()>& is_due);

  Learner& learner_;
  Ledger& ledger_;
  std::function<double()> clock_;
  std::optional<double> wait_;
  std::optional<double> default_reward_;
  Index max_pending_;
  double next_due_ = -infinity;  ///< No decision's time is up before this.
  std::vector<Change> changes_;
};

}  // namespace lapsrl::detail
