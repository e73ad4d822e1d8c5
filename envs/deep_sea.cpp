#include <algorithm>
#include <vector>

#include <lapsrl/envs/deep_sea.hpp>

namespace lapsrl {
namespace {

/// The action that moves right in each cell. It varies along the way to the treasure, which a
/// constant action would otherwise find.
std::vector<Index> draw_action_map(Index size, Rng& rng) {
  std::vector<Index> rightward(DeepSea::cell(size, 0));
  while (true) {
    for (Index& action : rightward) action = rng.index(2);
    for (Index row = 1; row < size; ++row) {
      if (rightward[DeepSea::cell(row, row)] != rightward[0]) return rightward;
    }
  }
}

}  // namespace

DeepSea::DeepSea(const Options& options)
    : TabularEnvironment(
          {.observation_space = Space::discrete(cell(validated(options).size, 0) + 1),
           .action_space = Space::discrete(2),
           .horizon = options.size}),
      options_(options) {}

void DeepSea::fill(Tables& tables, Rng& rng) const {
  FiniteMdp& mdp = tables.mdp;
  const Index size = options_.size;
  const Index floor = cell(size, 0);
  const double failure = options_.stochastic ? 1 / static_cast<double>(size) : 0;
  const std::vector<Index> rightward = draw_action_map(size, rng);
  for (Index row = 0; row < size; ++row) {
    const auto below = [&](Index column) { return std::min(cell(row + 1, column), floor); };
    for (Index column = 0; column <= row; ++column) {
      const Index state = cell(row, column);
      const Index right = mdp.pair(state, rightward[state]);
      const Index left = mdp.pair(state, 1 - rightward[state]);
      mdp.transitions(below(column + 1), right) = 1 - failure;
      mdp.transitions(below(column), right) += failure;
      mdp.transitions(below(std::max<Index>(column - 1, 0)), left) = 1;
      mdp.rewards[right] =
          (column == size - 1 ? 1 : 0) - options_.move_cost / static_cast<double>(size);
      if (options_.stochastic && row == size - 1 && (column == 0 || column == row))
        tables.noise_std[left] = tables.noise_std[right] = 1;
    }
  }
  mdp.terminal[floor] = true;
}

}  // namespace lapsrl
