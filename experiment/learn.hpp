#pragma once

// Training one agent, and testing its policy:
//
//   learn(env, agent, {.steps = 4000});
//   const Policy policy = agent.policy();
//   const std::vector<double> returns = evaluate_policy(env, policy, 20);

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <lapsrl/agents/agent.hpp>
#include <lapsrl/core/limits.hpp>
#include <lapsrl/envs/environment.hpp>
#include <lapsrl/envs/vector_environment.hpp>
#include <lapsrl/planners/policy.hpp>

namespace lapsrl {

/// Where a call of learn() is, at the end of an episode.
struct LearningReport {
  Index episodes = 0;
  Index steps = 0;
  double seconds = 0;
  double episode_return = 0;
  Index episode_steps = 0;
  SamplerReport sampler{};         ///< Of all the agent's draws.
  PredictionReport predictions{};  ///< Since the last report.

  /// Its numbers under names such as "episode/return", for a dashboard. Those that the agent does
  /// not measure are left out.
  std::map<std::string, double> metrics() const;
};

/// It needs `steps` or `episodes`, and with both stops at the first.
struct LearnOptions {
  std::optional<Index> steps{};
  std::optional<Index> episodes{};
  bool progress = true;
  std::optional<std::filesystem::path> checkpoint{};
  std::optional<Index> checkpoint_every{};
  /// Of the environment's first reset. Without one, that goes on with its random streams.
  std::optional<std::uint64_t> seed{};
  /// Is called after each episode, and returns whether to go on. It may use the agent.
  std::function<bool(const LearningReport&)> callback{};
  /// Is given the sampler's first warnings. By default they go to standard error.
  std::function<void(const std::vector<std::string>&)> on_warnings{};
  SamplerSetup sampler_setup{};  ///< For their remedies.

  void fields(auto& field) {
    field("steps", steps, limits::steps, "It stops with the episode that reaches this many.");
    field("episodes", episodes, limits::episodes, "It stops after this many.");
    field("progress", progress, "Show on standard error how far it is.");
    field("checkpoint", checkpoint,
          "A file that the agent is saved to as it learns, and at the end.");
    field("checkpoint_every", checkpoint_every, limits::steps,
          "Steps from one save to the next. Default: as many as take a minute.");
  }
};

/// Plays whole episodes, and gives the return of each. Without a time limit, an episode that is
/// still going EnvSpec::horizon steps past `steps` is cut off. Throws OptionError for bad options,
/// and what the environment, the agent or the callback throws.
std::vector<double> learn(Environment& environment, Agent& agent, const LearnOptions& options);

/// The same in all lanes at once. It stops as soon as it has its steps or episodes, and the agent
/// learns from the unfinished ones too. An agent that counts its steps must derive from
/// PlaysInLanes.
std::vector<double> learn(VectorEnvironment& environment, Agent& agent,
                          const LearnOptions& options);

/// The return of each of so many episodes. With a seed, they are those of
/// Environment::reset_apart(). Without a time limit, each is cut off at ten times the horizon.
std::vector<double> evaluate_policy(Environment& environment, const Policy& policy, Index episodes,
                                    std::optional<std::uint64_t> seed = {});

}  // namespace lapsrl
