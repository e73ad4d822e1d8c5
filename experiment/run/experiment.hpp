#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <lapsrl/agents/agent.hpp>
#include <lapsrl/core/limits.hpp>
#include <lapsrl/core/owned.hpp>
#include <lapsrl/envs/environment.hpp>
#include <lapsrl/planners/planner.hpp>

namespace lapsrl {

/// How often the agents' frozen policies are scored, and on how much.
struct PolicyScoring {
  Index every = 10;
  Index episodes = 10;

  friend bool operator==(const PolicyScoring&, const PolicyScoring&) = default;

  void fields(auto& field) {
    field("every", every, limits::episodes, "Training episodes between evaluations.");
    field("episodes", episodes, limits::episodes,
          "Episodes in each evaluation. The score is their mean return.");
  }
};

struct ExperimentOptions {
  std::uint64_t seed = 0;
  Index runs = 20;
  Index episodes = 1000;
  std::optional<PolicyScoring> score_policy{};

  void fields(auto& field) {
    field("seed", seed, "The seed from which every random stream is derived.");
    field("runs", runs, limits::runs, "Independent runs of each agent.");
    field("episodes", episodes, limits::episodes, "Episodes in a run.");
    field("score_policy", score_policy,
          "Evaluates each agent's frozen policy at intervals during training. Default: never.");
  }
};

/// One agent of a comparison. Exactly one of its two factories is set.
struct AgentEntry {
  /// Unique in the experiment. The agent's random stream is derived from it.
  std::string name{};
  std::function<Owned<Agent>(const EnvSpec& spec, std::uint64_t seed)> make{};
  /// For an oracle. No other agent is ever given the ground truth.
  std::function<Owned<Agent>(const EnvSpec& spec, const GroundTruth& truth, std::uint64_t seed)>
      make_oracle{};
  /// For the remedies in warnings about its draws.
  SamplerSetup sampler_setup{};
  /// Where load_sweep() found `tune`: which of the agent's settings this is.
  std::string setting{};
};

/// A comparison of agents in one environment. Each run makes its own environment and agent, so
/// the factories are called from several threads at once.
struct Experiment {
  ExperimentOptions options{};
  std::function<Owned<Environment>()> make_environment{};
  std::vector<AgentEntry> agents{};
  /// Where the regret is RegretKind::planner_shortfall: that planner. By default, ValueSearch,
  /// or Icem for more dimensions of actions than that has room for.
  std::function<Owned<Planner>()> make_reference_planner{};
};

}  // namespace lapsrl
