#pragma once

#include <lapsrl/planners/graph/state_graph.hpp>

namespace lapsrl::detail {

/// The best return from any state with any number of steps left, by backward induction on a
/// StateGraph and interpolation between its states.
class StateValues {
 public:
  /// On about `count` states. Some are spread over all that `actions` can reach from `start`. The
  /// others are added in passes, each around the best paths that the pass before has found.
  static StateValues refined(Rollouts& rollouts, const Matrix& actions, const Point& start,
                             Index horizon, Index count, Rng& rng);

  const StateGraph& graph() const { return graph_; }
  double at(const Observation& observation, Index steps_left) const;
  /// How much the rewards after the next `steps` differ among the states of good paths, relative to
  /// those within them. Where that is little, a search of that many steps needs no values.
  double share_beyond(Index steps, const Observation& start, Rng& rng) const;

 private:
  StateValues(StateGraph graph, Index horizon);

  /// The states along some best paths, each once.
  std::vector<Index> best_paths(const Observation& start, Rng& rng) const;

  StateGraph graph_;
  Matrix values_;  ///< A row for each state, and a column for each number of stages left.
};

}  // namespace lapsrl::detail
