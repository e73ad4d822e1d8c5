#pragma once

#include <array>
#include <vector>

#include <lapsrl/core/estimate.hpp>
#include <lapsrl/models/scales/reward_scales.hpp>
#include <lapsrl/models/values/cells.hpp>

namespace lapsrl::detail {

/// Transitions, counted between their cells.
class CellGraph {
 public:
  struct Edge {
    Index next;
    double count;
  };
  /// What came of one action in one cell.
  struct Pair {
    double count() const { return static_cast<double>(rewards.count()); }

    RunningMean rewards{};
    /// Steps that went on to no cell. The others went along an edge, or ended the task.
    double strays = 0;
    std::vector<Edge> edges{};
    double marked_count = 0;  ///< At the last mark().
  };

  CellGraph(const TransitionStore& transitions, Index actions)
      : actions_(actions), cells_(transitions, 0) {}

  const Cells& cells() const { return cells_; }
  /// Cell by cell, and action by action.
  const std::vector<Pair>& pairs() const { return pairs_; }
  /// The observations at the centres of the cells from `first` on.
  std::vector<const double*> centers(const TransitionStore& transitions, Index first) const;
  /// How many transitions it has.
  Index size() const { return std::ssize(pair_of_step_); }

  /// Takes in the first `count` transitions, and then depends on those and the `rewards` alone.
  /// Returns whether the cells were made anew, as they are each time the count has doubled.
  bool extend(const TransitionStore& transitions, Index count, const RewardScales& rewards);

  void mark();
  /// Whether some pair's tries have more than doubled since then, and by more than one.
  bool has_loop() const { return has_loop_; }

 private:
  void add(const TransitionStore& transitions, const RewardScales& rewards);
  Index enter(const double* observation, Index place);
  void count_rewards_again(const TransitionStore& transitions, const RewardScales& rewards);

  Index actions_;
  Cells cells_;
  Index measured_ = 0;         ///< The transitions that gave the cells their units and radius.
  std::vector<Index> places_;  ///< Of centres: twice the transition, plus 1 for where it ended.
  std::vector<Pair> pairs_;
  std::vector<Index> pair_of_step_;
  Index last_cell_ = Cells::none;
  std::array<double, 3> fences_{};  ///< What told which rewards are wild, and what they count as.
  bool has_loop_ = false;
};

}  // namespace lapsrl::detail
