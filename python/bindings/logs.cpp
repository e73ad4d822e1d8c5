#include <lapsrl/agents/live_agent.hpp>
#include <lapsrl/core/data/log/log_frames.hpp>
#include <lapsrl/experiment/evaluate/output.hpp>
#include <lapsrl/experiment/loader/agent_loader.hpp>

#include "bindings.hpp"
#include "pickling.hpp"

namespace lapsrl::python {
namespace {

/// The name, the values and the categories of each detail::FrameColumn, and its flags.
using FrameColumns =
    std::vector<std::tuple<std::string, Numbers, std::vector<std::string>, bool, bool>>;

std::optional<detail::Frame> frame_of(const char* source, std::optional<FrameColumns> columns) {
  if (!columns) return {};
  detail::Frame frame{.source = source};
  for (auto& [name, values, categories, is_numeric, is_whole] : *columns) {
    frame.columns.push_back(
        {{name, {values.data(), values.data() + values.size()}, std::move(categories)},
         is_numeric,
         is_whole});
  }
  return frame;
}

void build_log(DecisionLog* self, const std::string& options, std::optional<FrameColumns> log,
               std::optional<FrameColumns> items, const BanditProblem* problem) {
  detail::LogFrames frames{frame_of("the log", std::move(log)),
                           frame_of("the items", std::move(items))};
  const WithoutGil released;
  new (self) DecisionLog(
      detail::read_log(options_of<DecisionLogOptions>(options, "log"), std::move(frames), problem));
}

/// The summary as CSV and as text, and the warnings.
std::tuple<std::string, std::string, Warnings> evaluate_log(
    const DecisionLog& log, const std::string& agents,
    const std::vector<std::pair<std::string, const LiveAgent*>>& trained, const Extras& extras,
    const std::string& options, Index jobs) {
  const auto host = std::make_shared<Host>(Host::Failure::stops_all);
  const Registry registry = registry_with(extras, host);
  Evaluation evaluation{options_of<OfflineOptions>(options, "evaluate"), log};
  std::vector<EvaluatedAgent> results;
  Warnings warnings;
  host->watch([&] {
    for (const ConfigNode& node : parse_yaml(agents, "agents").children) {
      detail::ConfiguredAgent agent = detail::configure_agent(node, log.problem.spec(), registry);
      if (std::ranges::count(evaluation.agents, agent.entry.name, &AgentEntry::name) > 0)
        throw ConfigError(node, "has the name of an earlier agent; give it a `name`");
      evaluation.agents.push_back(std::move(agent.entry));
      warnings.insert(warnings.end(), agent.warnings.begin(), agent.warnings.end());
    }
    for (const auto& [name, agent] : trained) {
      if (std::ranges::count(evaluation.agents, name, &AgentEntry::name) > 0)
        throw InputError("two agents are named '" + name +
                         "'; give a trained one as (name, agent)");
      evaluation.agents.push_back({.name = name, .make = agent->copies_for(log.problem)});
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
  auto type = nb::class_<DecisionLog>(module, "Log")
                  .def("__init__", build_log, "options"_a, "log"_a.none(), "items"_a.none(),
                       "problem"_a.none())
                  .def_ro("problem", &DecisionLog::problem)
                  .def_ro("warnings", &DecisionLog::warnings)
                  .def_prop_ro("has_propensities",
                               [](const DecisionLog& log) { return !log.propensities.empty(); })
                  .def("__len__", &DecisionLog::rows);
  pickle_persisted(type, "a log");
  module.def("evaluate", evaluate_log);
}

}  // namespace lapsrl::python
