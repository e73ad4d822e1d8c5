#include <algorithm>

#include <lapsrl/envs/river_swim.hpp>

namespace lapsrl {

RiverSwim::RiverSwim(const Options& options)
    : TabularEnvironment({.observation_space = Space::discrete(validated(options).states),
                          .action_space = Space::discrete(2),
                          .horizon = options.horizon,
                          .may_terminate = false,
                          .continuing = options.continuing}) {}

void RiverSwim::fill(Tables& tables, Rng& /*rng*/) const {
  FiniteMdp& mdp = tables.mdp;
  const Index last = mdp.states() - 1;
  for (Index state = 0; state <= last; ++state) {
    mdp.transition(state, left, std::max<Index>(state - 1, 0)) = 1;
    auto upstream = mdp.transitions.col(mdp.pair(state, right));
    upstream[state] = state == 0 ? 0.4 : 0.6;
    if (state > 0) upstream[state - 1] = state == last ? 0.4 : 0.05;
    if (state < last) upstream[state + 1] = state == 0 ? 0.6 : 0.35;
  }
  mdp.reward(0, left) = 0.005;
  mdp.reward(last, right) = 1;
}

}  // namespace lapsrl
