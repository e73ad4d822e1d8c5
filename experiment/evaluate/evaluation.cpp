#include <fmt/format.h>

#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/experiment/evaluate/evaluation.hpp>
#include <lapsrl/experiment/run/run.hpp>
#include <lapsrl/experiment/threads/parallel_for.hpp>

namespace lapsrl {

std::vector<EvaluatedAgent> run_evaluation(const Evaluation& evaluation,
                                           const ParallelOptions& parallel) {
  check_offline(evaluation.log, evaluation.options);
  const std::vector<LoggedPolicy>& policies = evaluation.log.policies;
  if (evaluation.agents.empty() && policies.empty())
    throw InputError("the evaluation has no agents");
  for (const AgentEntry& entry : evaluation.agents) {
    if (!entry.make) throw InputError(fmt::format("the agent {} needs make", quote(entry.name)));
  }
  OfflineOptions options = evaluation.options;
  options.poll = [&] {
    parallel.check_stop();
    if (evaluation.options.poll) evaluation.options.poll();
  };
  const EnvSpec spec = evaluation.log.problem.spec();
  std::vector<EvaluatedAgent> results(evaluation.agents.size() + policies.size());
  detail::parallel_for(std::ssize(results), parallel, [&](Index i) {
    if (const Index policy = i - std::ssize(evaluation.agents); policy >= 0) {
      results[i] = {policies[policy].name, evaluate_policy(evaluation.log, policy, options)};
      return;
    }
    const AgentEntry& entry = evaluation.agents[i];
    try {
      Owned<Agent> agent = entry.make(spec, agent_seed(options.seed, 0, entry.name));
      results[i] = {entry.name, evaluate_offline(*agent, evaluation.log, options)};
      std::ranges::copy(agent->sampler_report().warnings(entry.sampler_setup),
                        std::back_inserter(results[i].result.warnings));
    } catch (const Interrupted&) {
      throw;
    } catch (const Error& error) {
      throw Error(fmt::format("the agent {} failed: {}", quote(entry.name), error.what()));
    }
  });
  return results;
}

}  // namespace lapsrl
