#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>

#include <lapsrl/agents/planning_agent.hpp>
#include <lapsrl/core/text.hpp>
#include <lapsrl/experiment/config/names.hpp>
#include <lapsrl/experiment/load.hpp>
#include <lapsrl/experiment/run.hpp>
#include <lapsrl/models/gaussian_arms.hpp>

namespace lapsrl {
namespace {

constexpr std::size_t max_agents = 1000;
constexpr std::string_view reference_key = "reference_planner";
constexpr std::array part_keys = {"model", "planner", "sampler"};

/// Whether a bandit's best mean is given, and over five deviations above the model's prior. This
/// is for the user's eyes: the agent learns nothing of it.
bool doubts_prior(const Model& model, const Environment& environment) {
  const GroundTruth* truth = environment.ground_truth();
  const auto* arms = dynamic_cast<const GaussianArms*>(&model);
  if (arms == nullptr || truth == nullptr || truth->drawn_from_prior()) return false;
  const auto* values = dynamic_cast<const ArmMeans*>(&truth->world());
  const MixtureComponent* prior = arms->options().prior->gaussian();
  return values != nullptr && prior != nullptr && values->means.size() > 1 &&
         values->means.maxCoeff() > prior->mean + 5 * prior->std;
}

/// Reads the agents of one config.
class AgentLoader {
 public:
  AgentLoader(const Node& config, const Environment& environment, const Registry& registry)
      : config_(config), environment_(environment), registry_(registry) {}

  /// Returns the entry, and overwrites `resolved` with its node.
  AgentEntry load(const Node& written, Node& resolved) {
    const auto& entry = registry_.agents.find(written);
    const auto takes = [&](std::string_view key) {
      return std::ranges::find(entry.other_keys, key) != entry.other_keys.end();
    };
    Node agent = component_node(written);
    const std::string name = names_.read(agent);
    const bool is_oracle = takes("planner") && !takes("model");
    const GroundTruth* truth = is_oracle ? environment_.ground_truth() : nullptr;
    if (is_oracle && truth == nullptr) {
      throw ConfigError(agent, "an oracle needs the ground truth, and this environment has none");
    }

    const EnvSpec& spec = environment_.spec();
    AgentParts parts{.spec = spec, .truth = truth};
    Node part_nodes = Node::map();
    const auto add_planner = [&](const World& world) {
      const Node& node = part(agent, "planner", [&] { return registry_.default_planner(world); });
      auto planner = registry_.planners.prepare(node, registry_);
      parts.planner = planner.make;
      part_nodes.set("planner", planner.resolved);
    };
    if (takes("model")) {
      const Node& node = part(agent, "model", [&] { return registry_.default_model(spec); });
      auto model = registry_.models.prepare(node, registry_, spec);
      parts.model = model.make;
      if (doubts_prior(*model.example, environment_))
        warn(node,
             "its prior all but rules out the best arm, which may never be found. Give a prior "
             "that covers the rewards.");
      part_nodes.set("model", model.resolved);
      add_planner(model.example->example_world());
    }
    if (is_oracle) add_planner(truth->world());
    if (takes("sampler")) {
      const Node& node = part(agent, "sampler", [] { return std::string("auto"); });
      auto sampler = registry_.samplers.prepare(node, registry_);
      parts.sampler = sampler.make;
      part_nodes.set("sampler", sampler.resolved);
    }

    auto prepared = registry_.agents.prepare(agent, registry_, parts);
    resolved = Node::map();
    resolved.set("name", Node::text(name));
    for (const Node* map : {&prepared.resolved, &part_nodes}) {
      for (const Node& child : map->children) resolved.set(child.key, child);
    }
    return make_entry(name, prepared.make, parts);
  }

  /// Where regret is measured against a planner: the environment's own `reference_planner`, or else
  /// the config's planner, or else the default. It is added to the environment's `resolved` node.
  std::function<Owned<Planner>()> load_reference(Node& resolved) {
    const Node& written = config_.at("env");
    const Node* own = written.find(reference_key);
    const GroundTruth* truth = environment_.ground_truth();
    if (truth == nullptr || truth->regret_kind() != RegretKind::planner_shortfall) {
      if (own != nullptr)
        throw ConfigError(*own, "has no effect, as no planner sets this environment's regret");
      return {};
    }
    Node holder{.kind = Node::Kind::map, .place = written.place, .origin = written.origin};
    if (own != nullptr) holder.set("planner", *own);
    const Node& node =
        part(holder, "planner", [&] { return registry_.default_planner(truth->world()); });
    auto planner = registry_.planners.prepare(node, registry_);
    at_node(holder, [&] { require_fit(*planner.example, truth->world(), "the environment"); });
    resolved.set(reference_key, planner.resolved);
    return planner.make;
  }

  /// Checks the parts at the top of the config that no agent took, and returns all warnings.
  std::vector<std::string> finish() {
    for (const std::string key : part_keys) {
      const Node* node = config_.find(key);
      if (node == nullptr || inherited_.contains(key)) continue;
      if (key == "model") registry_.models.prepare(*node, registry_, environment_.spec());
      if (key == "planner") registry_.planners.prepare(*node, registry_);
      if (key == "sampler") registry_.samplers.prepare(*node, registry_);
      warn(*node, "has no effect, as no agent uses it");
    }
    return warnings_;
  }

 private:
  void warn(const Node& node, std::string_view problem) {
    const std::string warning = ConfigError(node, problem).what();
    if (std::ranges::count(warnings_, warning) == 0) warnings_.push_back(warning);
  }

  /// The agent's own part, or else the config's, or else the default. It is added to `agent`, so
  /// that an error about it finds its line, and gets the default type if it names none.
  const Node& part(Node& agent, const std::string& key, auto default_type) {
    Node* node = agent.find(key);
    if (const Node* shared = config_.find(key); node == nullptr && shared != nullptr) {
      node = &agent.set(key, *shared);
      inherited_.insert(key);
    } else if (node == nullptr) {
      node = &agent.set(
          key, {.kind = Node::Kind::map, .place = agent.place + "." + key, .origin = agent.origin});
    }
    if (node->is_map() && node->find("type") == nullptr) {
      const std::string type = default_type();
      if (type.empty()) {
        throw ConfigError(*node, fmt::format("no {0} suits this environment by default; name one, "
                                             "as `lapsrl list {0}` shows them",
                                             key));
      }
      node->set("type", Node::text(type));
    }
    return *node;
  }

  static AgentEntry make_entry(const std::string& name,
                               const Catalog<Agent, const AgentParts&>::Factory& make,
                               const AgentParts& parts) {
    const auto build = [make, model = parts.model, planner = parts.planner,
                        sampler = parts.sampler](const EnvSpec& spec, const GroundTruth* truth,
                                                 std::uint64_t seed) {
      return make({spec, seed, truth, model, planner, sampler});
    };
    if (parts.truth == nullptr) {
      return {.name = name, .make = [build](const EnvSpec& spec, std::uint64_t seed) {
                return build(spec, nullptr, seed);
              }};
    }
    return {.name = name,
            .make_oracle = [build](const EnvSpec& spec, const GroundTruth& truth,
                                   std::uint64_t seed) { return build(spec, &truth, seed); }};
  }

  const Node& config_;
  const Environment& environment_;
  const Registry& registry_;
  UniqueNames names_{"agents"};
  std::set<std::string> inherited_;
  std::vector<std::string> warnings_;
};

}  // namespace

LoadedExperiment load_experiment(const Node& config, const Registry& registry) {
  if (config.is_null()) throw ConfigError(config, "the config is empty; it needs env and agents");
  for (const auto& [key, command] : {std::pair("data", "sample"), {"objective", "optimize"}}) {
    if (config.find("env") != nullptr || config.find(key) == nullptr) continue;
    throw ConfigError(config.at(key), fmt::format("this is a config for `lapsrl {}`", command));
  }
  LoadedExperiment loaded;
  Experiment& experiment = loaded.experiment;
  if (const Node* sweep = config.is_map() ? config.find("sweep") : nullptr) {
    throw ConfigError(*sweep, "a sweep is several experiments; read it with load_sweep()");
  }
  // `defaults` is never read: it is a place to define anchors. The last are for load_sweep().
  read_options(
      config, experiment.options, registry,
      {"env", "agents", "model", "planner", "sampler", "defaults", "title", "plot_after", "sweep"});
  loaded.resolved = value_node(experiment.options, registry);

  Node environment_node = config.at("env");
  std::erase_if(environment_node.children,
                [](const Node& child) { return child.key == reference_key; });
  auto environment = registry.environments.prepare(environment_node, registry);
  experiment.make_environment = environment.make;
  at_node(environment_node,
          [&] { environment.example->check_episodes(experiment.options.episodes); });
  loaded.warnings = environment.example->warnings();
  AgentLoader loader(config, *environment.example, registry);
  experiment.make_reference_planner = loader.load_reference(environment.resolved);
  loaded.resolved.set("env", environment.resolved);

  const Node& agents = config.at("agents");
  if (!agents.is_list()) refuse_kind(agents, "a list of agents");
  if (agents.children.empty() || agents.children.size() > max_agents) {
    throw ConfigError(agents, fmt::format("needs from 1 to {} agents", max_agents));
  }
  Node& resolved = loaded.resolved.set("agents", Node::list());
  for (const Node& agent : agents.children) {
    experiment.agents.push_back(loader.load(agent, resolved.children.emplace_back()));
    at_node(agent, [&] { check_affordable(experiment, experiment.agents.back()); });
  }
  std::ranges::copy(loader.finish(), std::back_inserter(loaded.warnings));
  return loaded;
}

}  // namespace lapsrl
