#include <algorithm>
#include <utility>

#include <lapsrl/core/math.hpp>
#include <lapsrl/planners/graph/reachable_states.hpp>
#include <lapsrl/planners/graph/state_values.hpp>

namespace lapsrl::detail {

StateValues StateValues::refined(Rollouts& rollouts, const Matrix& actions, const Point& start,
                                 Index horizon, Index count, Rng& rng) {
  constexpr Index refinements = 2;
  constexpr Index holds_per_walk = 3;
  const Index added = 3 * count / 10;
  const Observation first = rollouts.dynamics().observation_of(start);
  Matrix states =
      reachable_states(rollouts, actions, start, horizon, count - refinements * added, rng);
  for (Index pass = 0;; ++pass) {
    StateValues values(StateGraph(rollouts, states, actions, horizon, rng), horizon);
    if (pass == refinements) return values;
    add_states_around(values.best_paths(first, rng), rollouts, actions,
                      holds_per_walk * values.graph_.typical_hold(), added, states, rng);
  }
}

StateValues::StateValues(StateGraph graph, Index horizon) : graph_(std::move(graph)) {
  // It bounds the time and the memory. Further from the end, values are taken to stay the same.
  constexpr Index most_stages = 400;
  const Index stages = std::min((horizon + graph_.stage() - 1) / graph_.stage(), most_stages);
  values_.setZero(graph_.states(), stages + 1);
  for (Index stage = 1; stage <= stages; ++stage) {
    // For a state from which all paths overflow.
    const double floor = graph_.lowest_reward() * static_cast<double>(stage);
    for (Index state = 0; state < values_.rows(); ++state) {
      const Index duration = graph_.duration(state);
      const double* later = values_.col(std::max<Index>(stage - duration, 0)).data();
      double best = floor;
      for (Index action = 0; action < graph_.actions(); ++action)
        best = std::max(best, graph_.backup(state, action, later));
      // A hold that the episode's end cuts short counts in part.
      if (stage < duration) best *= static_cast<double>(stage) / static_cast<double>(duration);
      values_(state, stage) = best;
    }
  }
}

// Coarse values may see a goal and no way there, so some paths start at the best state.
std::vector<Index> StateValues::best_paths(const Observation& start, Rng& rng) const {
  constexpr Index paths = 32;
  const Index stages = values_.cols() - 1;
  const Index nearest = graph_.neighbours().near(start).points[0];
  Index summit = 0;
  values_.col(stages).maxCoeff(&summit);
  std::vector<Index> visited;
  for (Index path = 0; path < paths; ++path) {
    std::optional<Index> state = path < paths / 4 ? summit : nearest;
    for (Index stage = stages; state && stage > 0;) {
      visited.push_back(*state);
      stage = std::max<Index>(stage - graph_.duration(*state), 0);
      const double* later = values_.col(stage).data();
      Index best = rng.index(graph_.actions());
      for (Index action = 0; action < graph_.actions(); ++action) {
        if (graph_.backup(*state, action, later) > graph_.backup(*state, best, later))
          best = action;
      }
      state = graph_.successor(*state, best, rng);
    }
  }
  std::ranges::sort(visited);
  visited.erase(std::ranges::unique(visited).begin(), visited.end());
  return visited;
}

double StateValues::share_beyond(Index steps, const Observation& start, Rng& rng) const {
  const std::vector<Index> rows = best_paths(start, rng);
  const Index last = values_.cols() - 1;
  Vector within = values_(rows, std::min(steps / graph_.stage(), last));
  Vector beyond = values_(rows, last) - within;
  within.array() -= within.mean();
  beyond.array() -= beyond.mean();
  const double spread = within.blueNorm();
  if (spread == 0) return infinity;
  within /= spread;
  // Later rewards that rise with the earlier ones change no choice.
  beyond -= std::max(beyond.dot(within), 0.0) * within;
  return beyond.blueNorm() / spread;
}

double StateValues::at(const Observation& observation, Index steps_left) const {
  const Index stage =
      std::min((steps_left + graph_.stage() / 2) / graph_.stage(), values_.cols() - 1);
  return stage > 0 ? graph_.neighbours().near(observation).of(values_.col(stage).data()) : 0;
}

}  // namespace lapsrl::detail
