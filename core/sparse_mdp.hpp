#pragma once

#include <span>
#include <vector>

#include <lapsrl/core/finite_mdp.hpp>

namespace lapsrl {

class Archive;

/// A FiniteMdp that lists only the transitions that can happen. It is filled pair by pair, in the
/// order of pair().
class SparseMdp final : public World {
 public:
  struct Outcome {
    Index next;
    double chance;
  };

  SparseMdp(Index state_count, Index action_count)
      : rewards(Vector::Zero(state_count * action_count)),
        terminal(state_count, false),
        actions_(action_count) {}

  explicit SparseMdp(const FiniteMdp& dense);

  std::string_view kind() const override { return "a tabular MDP"; }

  Index states() const { return std::ssize(terminal); }
  Index actions() const { return actions_; }
  Index pair(Index state, Index action) const { return state * actions_ + action; }

  /// Removes all transitions.
  void clear();
  /// Gives the next pair its outcomes. A state may be among them more than once.
  void append(std::span<const Outcome> outcomes);
  std::span<const Outcome> outcomes(Index pair) const {
    return {outcomes_.data() + starts_[pair], outcomes_.data() + starts_[pair + 1]};
  }
  /// Of all pairs together.
  Index outcome_count() const { return std::ssize(outcomes_); }

  /// A copy in which no plan takes a pair that was not `tried`, if its state has one that was. A
  /// state that has none stays in place, and pays no more than any pair does, nor than an end.
  /// States that `tried` does not reach are kept as they are.
  SparseMdp shunning_untried(const std::vector<bool>& tried) const;
  FiniteMdp dense() const;
  void persist(Archive& archive);

  /// As in FiniteMdp.
  Vector rewards;
  std::vector<bool> terminal;

 private:
  Index actions_;
  std::vector<Index> starts_{0};
  std::vector<Outcome> outcomes_;
};

}  // namespace lapsrl
