#include <fmt/format.h>

#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/experiment/evaluate/load.hpp>
#include <lapsrl/experiment/loader/agent_loader.hpp>
#include <lapsrl/experiment/loader/known_rewards.hpp>
#include <lapsrl/experiment/loader/sections.hpp>

namespace lapsrl {

using namespace detail;

LoadedEvaluation load_evaluation(const ConfigNode& config, const Registry& registry) {
  if (config.is_null()) throw ConfigError(config, "the config is empty; it needs log and agents");
  if (config.is_map() && config.find("env") != nullptr && config.find("log") == nullptr) {
    throw ConfigError(config.at("env"), "this is a config for `lapsrl run`");
  }
  LoadedEvaluation loaded;
  auto& [options, log, agents] = loaded.evaluation;
  read_options(config, options, registry, section_keys("evaluate"));
  loaded.resolved = value_node(options, registry);

  const ConfigNode& log_node = config.at("log");
  DecisionLogOptions log_options;
  read_options(log_node, log_options, registry);
  const bool has_agents = config.find("agents") != nullptr || log_options.policies.empty();
  if (has_agents) proofread(config, registry);
  log = at_node(log_node, [&] { return read_decision_log(log_options); });
  at_node(config, [&] { check_offline(loaded.evaluation.log, loaded.evaluation.options); });
  log_options.standardize = log_options.standardize.value_or(true);
  log_options.binary_rewards = log.problem.binary_rewards;
  loaded.resolved.set("log", value_node(log_options, registry));

  loaded.warnings = log.warnings;
  if (log.propensities.empty()) {
    loaded.warnings.push_back(fmt::format(
        "{}: there are no propensities, so each {} in every row{}", log_options.path.string(),
        log.eligible.empty()
            ? fmt::format("arm is taken to have had the chance 1/{}", log.problem.arms.size())
            : "eligible arm is taken to have had the same chance",
        log.likely_propensity.empty() ? ""
                                      : ". They may be in column " + quote(log.likely_propensity)));
  }
  if (has_agents && !options.learn && options.train_share == 0) {
    loaded.warnings.emplace_back(
        ConfigError(config.at("learn"), "without a `train_share`, the agents never see any data")
            .what());
  }

  const EnvSpec spec = log.problem.spec();
  AgentLoader loader(config, spec, nullptr, registry, {.rewards = known_rewards(log)});
  if (has_agents) {
    ConfigNode& resolved = loaded.resolved.set("agents", ConfigNode::list());
    for (const ConfigNode& agent : loader.nodes()) {
      LoadedAgent read = loader.load(agent);
      if (std::ranges::count(log_options.policies, read.entry.name) > 0)
        throw ConfigError(agent, "has the name of one of the log's policies");
      if (read.entry.name == logging_policy_name) {
        throw ConfigError(agent, "has the name that the results give to the log's own policy");
      }
      agents.push_back(std::move(read.entry));
      resolved.children.push_back(std::move(read.resolved));
    }
  }
  std::ranges::copy(loader.finish(), std::back_inserter(loaded.warnings));
  return loaded;
}

}  // namespace lapsrl
