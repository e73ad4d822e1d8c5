#pragma once

#include <optional>

#include <lapsrl/agents/agent.hpp>
#include <lapsrl/envs/environment.hpp>

namespace lapsrl {

struct Episode {
  double total_reward = 0;
  /// Absent without a ground truth, and for RegretKind::planner_shortfall, which only
  /// run_experiment() measures.
  std::optional<double> regret{};
  Index steps = 0;
  /// Whether it was cut off because the state ran away.
  bool diverged = false;
};

/// Resets the environment, with the seed if there is one, and lets the agent play and observe one
/// episode. Throws what they throw, and NumericalError for an optimality gap that is negative.
Episode play_episode(Environment& environment, Agent& agent,
                     std::optional<std::uint64_t> seed = {});

}  // namespace lapsrl
