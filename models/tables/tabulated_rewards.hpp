#pragma once

#include <vector>

#include <lapsrl/core/finite_states.hpp>
#include <lapsrl/core/sparse_mdp.hpp>

namespace lapsrl::detail {

/// A spec's reward function as a table, with an entry for each state, action and next state.
class TabulatedRewards {
 public:
  /// Requires a tabular spec with a reward function. Throws InputError if that gives a reward that
  /// is not finite.
  TabulatedRewards(const EnvSpec& spec, const FiniteStates& numbered);

  /// Whether the function says that this transition ends the task.
  bool ends(Index pair, Index next) const { return ends_(next, pair); }
  /// Adds the reward of an end that it does not foretell.
  void add_end(Index pair, double reward);

  /// Returns the pair's mean reward with these outcomes, and makes those that are ends lead to the
  /// terminal state, which comes after all others.
  double apply(Index pair, std::span<SparseMdp::Outcome> outcomes) const;

 private:
  struct Average {
    double count = 0;
    double value = 0;
  };

  Matrix rewards_;
  Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic> ends_;
  /// Of unforetold ends: for each pair, and last for all.
  std::vector<Average> end_rewards_;
};

}  // namespace lapsrl::detail
