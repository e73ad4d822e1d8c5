#include <lapsrl/agents/offline.hpp>
#include <lapsrl/experiment/loader/sections.hpp>
#include <lapsrl/experiment/optimize/optimization.hpp>
#include <lapsrl/experiment/registry.hpp>
#include <lapsrl/experiment/run/experiment.hpp>
#include <lapsrl/experiment/sample/sampling.hpp>

namespace lapsrl::detail {
namespace {

using Fields = std::vector<FieldDescription>;

FieldDescription list_of(const char* key, const char* kind, const char* help) {
  using enum FieldDescription::Kind;
  return {.key = key, .kind = list, .help = help, .fields = {{.kind = component, .type = kind}}};
}

/// Those of a config that compares agents.
Fields with_agents(FieldDescription source, const Fields& further = {}) {
  using enum FieldDescription::Kind;
  Fields fields = {
      std::move(source),
      list_of("agents", "agent",
              "The agents to compare. Each may have a `name`, and its own `model`, `planner` and "
              "`sampler`; in an experiment also `tune`, a list of values for each of some options. "
              "Required, unless an evaluation has `trained` or its log has `policies`."),
      {"model", component, "model",
       "The model of every agent that uses one. Default: the first that suits the environment."},
      {"planner", component, "planner",
       "The planner of every agent that uses one. Default: the first that suits the model."},
      {"sampler", component, "sampler",
       "The sampler of every agent that uses one. Default: `auto`, or `normal_approximation` for "
       "`shared_arms`."}};
  fields.insert(fields.end(), further.begin(), further.end());
  return fields;
}

Fields sections(std::string_view command, const Registry& registry) {
  using enum FieldDescription::Kind;
  Fields fields;
  if (command == "run") {
    fields = with_agents(
        {"env", component, "env",
         "The environment. If regret is measured against a planner, its key `reference_planner` "
         "may name that planner. Required, unless there are `envs`."},
        {list_of("envs", "env",
                 "A suite of environments, in place of `env`. Each may have a `name` and its own "
                 "`episodes`. One without ground truth may give the `best_return` that scores 1."),
         {.key = "tune_runs",
          .kind = integer,
          .help = "Runs of each setting of an agent that has `tune`. Default: `runs`.",
          .range = limits::runs},
         {.key = "aggregate_over",
          .kind = text,
          .help = "A swept key, whose values are then the environments of a suite."},
         {.key = "title", .kind = text, .help = "The title of the plots and the report."},
         {.key = "plot_after",
          .kind = integer,
          .help = "Adds a plot of the regret counted from after this episode.",
          .range = {0, 2000}},
         {.key = "sweep",
          .kind = anything,
          .help = "A list of values for each path, as in `env.arms: [2, 5]`; or a list of points, "
                  "each with `at` and the sections that it replaces."}});
  } else if (command == "evaluate") {
    fields = with_agents(
        {"log", map, "", "The past decisions. Required.",
         describe_options<DecisionLogOptions>(registry)},
        {{.key = "trained",
          .kind = list,
          .help = "Saved live agents, to compare as they were trained. Each is named by its file.",
          .fields = {{.kind = path}}}});
  } else if (command == "sample") {
    fields = {{"data", map, "", "The data set. Required.", describe_options<DataOptions>(registry)},
              {"model", component, "regression", "The model whose posterior is sampled. Required."},
              {"sampler", component, "sampler", "Default: `auto`."}};
  } else {
    fields = {{"objective", component, "objective", "What to minimise. Required."},
              {"domain", component, "domain", "Where to search. Default: the objective's own."},
              list_of("optimizers", "optimizer",
                      "The optimisers to compare. Each may have a `name`. Default: `sgld` alone.")};
  }
  fields.push_back({"defaults", anything, "", "Never read: a place to define YAML anchors."});
  return fields;
}

template <class Options>
ComponentDescription describe_config(const char* command, const char* summary,
                                     const Registry& registry) {
  Fields fields = describe_options<Options>(registry);
  for (FieldDescription& section : sections(command, registry))
    fields.push_back(std::move(section));
  return {"config", command, summary, std::move(fields)};
}

}  // namespace

std::vector<std::string> section_keys(std::string_view command) {
  std::vector<std::string> keys;
  for (const auto& section : sections(command, Registry::builtin())) keys.push_back(section.key);
  return keys;
}

std::vector<ComponentDescription> describe_all(const Registry& registry) {
  std::vector<ComponentDescription> all = {
      describe_config<ExperimentOptions>("run", "Compares agents in an environment.", registry),
      describe_config<OfflineOptions>("evaluate", "Scores agents on a log of decisions.", registry),
      describe_config<SamplingOptions>("sample", "Draws from a posterior of a data file.",
                                       registry),
      describe_config<OptimizationOptions>("optimize", "Compares optimisers.", registry)};
  const Catalogs& catalogs = registry.catalogs();
  catalogs.environments.describe(registry, all);
  catalogs.agents.describe(registry, all);
  catalogs.models.describe(registry, all);
  const std::size_t first_regression = all.size();
  catalogs.regressions.describe(registry, all);
  for (auto& regression : std::span(all).subspan(first_regression)) regression.kind = "regression";
  catalogs.priors.describe(registry, all);
  all.insert(all.end(), catalogs.joint_priors.begin(), catalogs.joint_priors.end());
  catalogs.samplers.describe(registry, all);
  catalogs.planners.describe(registry, all);
  catalogs.objectives.describe(registry, all);
  catalogs.domains.describe(registry, all);
  catalogs.optimizers.describe(registry, all);
  return all;
}

}  // namespace lapsrl::detail
