#pragma once

#include <string>
#include <vector>

#include <lapsrl/agents/offline.hpp>
#include <lapsrl/experiment/parallel.hpp>
#include <lapsrl/experiment/run/experiment.hpp>

namespace lapsrl {

/// What tables call the policy that made the log.
inline constexpr std::string_view logging_policy_name = "(logged)";

/// A comparison of agents on one log.
struct Evaluation {
  OfflineOptions options{};
  DecisionLog log{};
  std::vector<AgentEntry> agents{};
};

struct EvaluatedAgent {
  std::string name{};
  /// Its warnings include those of the agent's sampler.
  OfflineResult result{};
};

/// Evaluates a new agent of each entry and then the log's policies, several at once. The results do
/// not depend on the number of threads or on the other agents. Throws Interrupted, InputError, or
/// Error if an agent fails.
std::vector<EvaluatedAgent> run_evaluation(const Evaluation& evaluation,
                                           const ParallelOptions& parallel = {});

}  // namespace lapsrl
