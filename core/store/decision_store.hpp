#pragma once

// The tables of a live agent's store. docs/store.md describes the format.

#include <functional>
#include <span>

#include <lapsrl/core/data/bandit_problem.hpp>
#include <lapsrl/core/store/database.hpp>
#include <lapsrl/core/store/records.hpp>

namespace lapsrl::detail {

/// How many rows each table has. Rows are only added, so a reader that has seen one tally needs
/// only the rows from there to the next.
struct Tally {
  Index decisions = 0;
  Index lessons = 0;
  Index corrections = 0;
  Index discards = 0;
  Index arm_changes = 0;
  Index slots = 1;  ///< Of the longest slate.

  Index pending() const { return decisions - lessons - discards; }
};

/// Calls throw as those of Database do, and InputError for a value that no store holds.
class DecisionStore {
 public:
  /// Opens a store that exists.
  DecisionStore(const std::filesystem::path& path, const DatabaseOptions& options);
  /// Opens one, or creates it for `problem`.
  DecisionStore(const std::filesystem::path& path, const DatabaseOptions& options,
                const BanditProblem& problem);

  /// As it was created, but with no arm, and with codes for wide texts. Contexts are encoded by it.
  const BanditProblem& problem() const { return problem_; }
  const std::filesystem::path& path() const { return database_.path(); }
  std::uint64_t first_id() const { return first_id_; }
  /// Throws InputError, with what differs, unless `other` has the same features and rewards.
  void require_like(const BanditProblem& other) const;
  /// Throws InputError, which calls the store damaged, unless `holds`.
  void require(bool holds, std::string_view what) const;

  /// Each begins a transaction, and reads the tally: to read one state throughout, or to write.
  void begin_reading();
  void begin_writing();
  void commit() { database_.run("COMMIT"); }
  void roll_back() noexcept { database_.roll_back(); }

  const Tally& read_tally();
  /// As last read, with the writes of this transaction.
  const Tally& tally() const { return tally_; }

  // These need begin_writing().

  /// Returns how many workers came before.
  Index add_worker();
  void widen(Index slots);
  void add(const ArmChange& change);
  /// Gives the slate its ids.
  void add(std::span<DecisionRecord> slate, const OfferRecord& offer);
  void add_reward(std::uint64_t id, double reward, bool is_default);
  void correct(Index lesson, double reward);
  void discard(std::uint64_t id);

  /// Overwrites `record`, or returns false if there is no such decision.
  bool find(std::uint64_t id, DecisionRecord& record);
  /// The id of the event's first slot.
  std::optional<std::uint64_t> find(std::string_view event);
  /// The first `most` that are pending, from this id on.
  std::vector<std::uint64_t> pending(std::uint64_t from, Index most);

  // Each visits, in order, the rows after the first `seen` that the tally has.

  void read_arm_changes(Index seen, const std::function<void(const ArmChange&)>& visit);
  /// The records have a slot, a context, an action and a reward.
  void read_lessons(Index seen, const std::function<void(const DecisionRecord&)>& visit);
  void read_corrections(Index seen, const std::function<void(Index lesson, double reward)>& visit);
  /// All of them.
  void read_decisions(const std::function<void(const DecisionRecord&, const OfferRecord&)>& visit);

 private:
  /// Whether the file has nothing in it. Throws InputError unless it has that, or a store.
  bool is_blank();
  void create(const BanditProblem& problem);
  void read_setup();
  /// Overwrites `values` with the finite numbers in `bytes`, which must be as many.
  void decode(std::string_view bytes, std::span<double> values) const;
  void read_record(const Query& row, DecisionRecord& record) const;
  void read_choice(const Query& row, int column, DecisionRecord& record) const;

  Database database_;
  BanditProblem problem_;
  std::uint64_t first_id_ = 0;
  Tally tally_;
};

}  // namespace lapsrl::detail
