#include <lapsrl/experiment/configured_agent.hpp>
#include <lapsrl/experiment/evaluate/output.hpp>

#include "bindings.hpp"

namespace lapsrl::python {
namespace {

/// The summary as CSV and as text, and the warnings.
std::tuple<std::string, std::string, Warnings> evaluate_log(const DecisionLog& log,
                                                            const std::string& agents,
                                                            const Extras& extras,
                                                            const std::string& options,
                                                            Index jobs) {
  const auto host = std::make_shared<Host>(Host::Failure::stops_all);
  const Registry registry = registry_with(extras, host);
  Evaluation evaluation{options_of<OfflineOptions>(options, "evaluate"), log};
  std::vector<EvaluatedAgent> results;
  Warnings warnings;
  host->watch([&] {
    for (const ConfigNode& node : parse_yaml(agents, "agents").children) {
      ConfiguredAgent agent = configure_agent(node, log.problem.spec(), registry);
      if (std::ranges::count(evaluation.agents, agent.entry.name, &AgentEntry::name) > 0)
        throw ConfigError(node, "has the name of an earlier agent; give it a `name`");
      evaluation.agents.push_back(std::move(agent.entry));
      warnings.insert(warnings.end(), agent.warnings.begin(), agent.warnings.end());
    }
    results = run_evaluation(evaluation, host->parallel(jobs));
  });
  for (const auto& [name, result] : results) {
    for (const std::string& warning : result.warnings)
      warnings.emplace_back(name).append(": ").append(warning);
  }
  return {summary_csv(results), summary_table(results).text(), std::move(warnings)};
}

}  // namespace

void bind_logs(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<DecisionLog>(module, "Log")
      .def(
          "__init__",
          [](DecisionLog* self, const std::string& options, const BanditProblem* problem) {
            const auto chosen = options_of<DecisionLogOptions>(options, "log");
            new (self) DecisionLog(problem != nullptr ? read_decision_log(chosen, *problem)
                                                      : read_decision_log(chosen));
          },
          "options"_a, "problem"_a.none(), nb::call_guard<nb::gil_scoped_release>())
      .def_ro("problem", &DecisionLog::problem)
      .def_ro("warnings", &DecisionLog::warnings)
      .def_prop_ro("has_propensities",
                   [](const DecisionLog& log) { return !log.propensities.empty(); })
      .def("__len__", &DecisionLog::rows);
  module.def("evaluate", evaluate_log);
}

}  // namespace lapsrl::python
