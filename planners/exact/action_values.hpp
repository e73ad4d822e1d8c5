#pragma once

#include <utility>

#include <lapsrl/core/sparse_mdp.hpp>

namespace lapsrl {

/// Q*_t(s, a) of a FiniteMdp: over a horizon by backward induction, or for ever.
class ActionValues {
 public:
  /// From the next solve() on, a state is worth only as much as its best pair whose penalty is 0.
  /// See KnownMasks::penalties().
  void rule_out(Vector penalties) { penalties_ = std::move(penalties); }

  /// Replaces the values. Returns false if one is not finite.
  [[nodiscard]] bool solve(const FiniteMdp& mdp, Index horizon);
  [[nodiscard]] bool solve(const SparseMdp& mdp, Index horizon);
  /// The same with no time limit, looking so many `steps` ahead at most. A slight discount makes
  /// the quickest of equal ways the best. The values hold at every step.
  [[nodiscard]] bool solve_unlimited(const FiniteMdp& mdp, Index steps);
  [[nodiscard]] bool solve_unlimited(const SparseMdp& mdp, Index steps);
  /// The same for the best average reward, by policy iteration. The values are then relative to
  /// that average, and hold at every step. No state is terminal.
  [[nodiscard]] bool solve_endless(const FiniteMdp& mdp);
  [[nodiscard]] bool solve_endless(const SparseMdp& mdp) { return solve_endless(mdp.dense()); }

  /// After solve_endless(): the best average reward from the first state, and whether it is the
  /// same from all.
  double gain() const { return gain_; }
  bool has_one_gain() const { return has_one_gain_; }

  /// One value for each action, at step `time` counted from 0. Lasts until the next solve().
  Eigen::Map<const Vector> at(Index state, Index time) const {
    return {&values_(state * actions_, values_.cols() > 1 ? time : 0), actions_};
  }
  /// The highest of them that is not ruled out.
  double best(Index state, Index time) const {
    if (penalties_.size() == 0) return at(state, time).maxCoeff();
    return (at(state, time) + penalties_.segment(state * actions_, actions_)).maxCoeff();
  }
  /// The action with the highest of these `scores` that is not ruled out in the state.
  Index best_action(Vector scores, Index state) const;

 private:
  /// Overwrites a column of the values, and then `later` with the best of each state.
  void back_up(const auto& mdp, Index column, Vector& later);
  bool induce(const auto& mdp, Index horizon);
  bool iterate(const auto& mdp, Index steps);

  Matrix values_;  ///< A row for each pair, and a column for each step.
  Vector penalties_;
  Index actions_ = 0;
  double gain_ = 0;
  bool has_one_gain_ = true;
};

}  // namespace lapsrl
