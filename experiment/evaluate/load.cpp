#include <fmt/format.h>

#include <lapsrl/core/store/database.hpp>
#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/experiment/evaluate/load.hpp>
#include <lapsrl/experiment/live.hpp>
#include <lapsrl/experiment/loader/agent_loader.hpp>
#include <lapsrl/experiment/loader/known_rewards.hpp>
#include <lapsrl/experiment/loader/sections.hpp>

namespace lapsrl {

using namespace detail;

namespace {

/// Throws ConfigError unless the results can tell the agent of this node from all others.
void check_name(const ConfigNode& node, const std::string& name, const Evaluation& so_far) {
  if (std::ranges::count(so_far.log.policies, name, &LoggedPolicy::name) > 0)
    throw ConfigError(node, "has the name of one of the log's policies");
  if (name == logging_policy_name)
    throw ConfigError(node, "has the name that the results give to the log's own policy");
  if (std::ranges::count(so_far.agents, name, &AgentEntry::name) > 0)
    throw ConfigError(node, "has the name of an earlier agent");
}

struct TrainedAgent {
  const ConfigNode* node;
  std::filesystem::path path;
  LiveAgent agent;
};

std::vector<TrainedAgent> load_trained(const ConfigNode* node, const Registry& registry) {
  std::vector<TrainedAgent> loaded;
  if (node == nullptr) return loaded;
  std::vector<std::filesystem::path> paths;
  read_value(*node, paths, registry);
  if (paths.empty()) throw ConfigError(*node, "needs a saved live agent");
  for (std::size_t k = 0; k < paths.size(); ++k) {
    const ConfigNode& entry = node->children[k];
    loaded.push_back(
        {&entry, paths[k], at_node(entry, [&] { return load_live_agent(paths[k], registry); })});
  }
  return loaded;
}

void add_trained(const std::vector<TrainedAgent>& files, const Registry& registry,
                 LoadedEvaluation& loaded) {
  if (files.empty()) return;
  Evaluation& evaluation = loaded.evaluation;
  ConfigNode& resolved = loaded.resolved.set("trained", ConfigNode::list());
  for (const TrainedAgent& file : files) {
    const std::string name = file.path.stem().string();
    check_name(*file.node, name, evaluation);
    auto make = at_node(*file.node, [&] { return file.agent.copies_for(evaluation.log.problem); });
    evaluation.agents.push_back({.name = name, .make = std::move(make)});
    resolved.children.push_back(value_node(file.path, registry));
  }
}

}  // namespace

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
  const ConfigNode* trained = config.find("trained");
  const bool has_agents =
      config.find("agents") != nullptr || (log_options.policies.empty() && trained == nullptr);
  if (has_agents) proofread(config, registry);
  const std::vector<TrainedAgent> files = load_trained(trained, registry);
  // A trained agent reads contexts in its own encoding, so a CSV file is read in the first one's.
  std::optional<BanditProblem> known;
  if (!files.empty() && !is_sqlite_file(log_options.path)) known = files.front().agent.problem();
  log = at_node(log_node, [&] {
    return known ? read_decision_log(log_options, *known) : read_decision_log(log_options);
  });
  at_node(config, [&] { check_offline(loaded.evaluation.log, loaded.evaluation.options); });
  if (!known && log.origin == 0) {
    log_options.standardize = log_options.standardize.value_or(true);
    log_options.binary_rewards = log.problem.binary_rewards;
  }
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
      check_name(agent, read.entry.name, loaded.evaluation);
      agents.push_back(std::move(read.entry));
      resolved.children.push_back(std::move(read.resolved));
    }
  }
  add_trained(files, registry, loaded);
  std::ranges::copy(loader.finish(), std::back_inserter(loaded.warnings));
  return loaded;
}

}  // namespace lapsrl
