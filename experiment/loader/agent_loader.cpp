#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <lapsrl/agents/idle_options.hpp>
#include <lapsrl/experiment/loader/agent_loader.hpp>

namespace lapsrl::detail {
namespace {

constexpr std::size_t max_agents = 1000;
constexpr const char* default_sampler = "auto";
constexpr std::array part_keys = {"model", "planner", "sampler"};

AgentEntry make_entry(const std::string& name,
                      const Catalog<Agent, const AgentParts&>::Factory& make,
                      const AgentParts& parts) {
  const auto build = [make, model = parts.model, planner = parts.planner, sampler = parts.sampler](
                         const EnvSpec& spec, const GroundTruth* truth, std::uint64_t seed) {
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

const std::vector<ConfigNode>& agent_nodes(const ConfigNode& config) {
  const ConfigNode& agents = config.at("agents");
  if (!agents.is_list()) refuse_kind(agents, "a list of agents");
  if (agents.children.empty() || agents.children.size() > max_agents) {
    throw ConfigError(agents, fmt::format("needs from 1 to {} agents", max_agents));
  }
  return agents.children;
}

/// A map without a type gets one only when it is loaded.
void proofread_part(const ConfigNode* node, const TypeIndex& catalog, const Registry& registry) {
  if (node == nullptr || (node->is_map() && node->find("type") == nullptr)) return;
  catalog.proofread(*node, registry);
}

void proofread_parts(const ConfigNode& holder, const Registry& registry) {
  proofread_part(holder.find("model"), registry.catalogs().models, registry);
  proofread_part(holder.find("planner"), registry.catalogs().planners, registry);
  if (const ConfigNode* written = holder.find("sampler")) {
    ConfigNode sampler = component_node(*written);
    if (sampler.find("type") == nullptr) sampler.set("type", ConfigNode::text(default_sampler));
    proofread_part(&sampler, registry.catalogs().samplers, registry);
  }
}

}  // namespace

void proofread(const ConfigNode& config, const Registry& registry) {
  if (const ConfigNode* written = config.find("env")) {
    registry.catalogs().environments.proofread(without(*written, reference_key), registry);
    proofread_part(written->find(reference_key), registry.catalogs().planners, registry);
  }
  UniqueNames names("agents");
  for (const ConfigNode& written : agent_nodes(config)) {
    const ComponentType& type = registry.catalogs().agents.find(written);
    ConfigNode agent = component_node(written);
    names.read(agent);
    type.read(agent, registry);
    // An agent that takes no such part may have an option of that name.
    std::erase_if(agent.children, [&](const ConfigNode& child) {
      return std::ranges::count(type.other_keys, child.key) == 0;
    });
    proofread_parts(agent, registry);
  }
  proofread_parts(config, registry);
}

const std::vector<ConfigNode>& AgentLoader::nodes() const { return agent_nodes(config_); }

SamplerSetup sampler_setup(const ConfigNode& resolved) {
  const auto text = [](const ConfigNode* map, std::string_view key) {
    const ConfigNode* node = map != nullptr ? map->find(key) : nullptr;
    return node != nullptr ? node->value : std::string();
  };
  const ConfigNode* sampler = resolved.find("sampler");
  const std::string schedule = text(sampler, "schedule");
  if (schedule.empty()) return {};
  return {.automatic = text(sampler, "type") == default_sampler,
          .adaptive = schedule == "adaptive"};
}

LoadedAgent AgentLoader::load(const ConfigNode& written) {
  const auto& entry = registry_.catalogs().agents.find(written);
  const auto takes = [&](std::string_view key) {
    return std::ranges::find(entry.other_keys, key) != entry.other_keys.end();
  };
  ConfigNode agent = component_node(written);
  const std::string name = names_.read(agent);
  const bool is_oracle = takes("planner") && !takes("model");
  const GroundTruth* truth = is_oracle ? truth_ : nullptr;
  if (is_oracle && truth == nullptr) {
    throw ConfigError(agent, "an oracle needs the ground truth, and there is none here");
  }

  AgentParts parts{.spec = spec_, .truth = truth};
  ConfigNode part_nodes = ConfigNode::map();
  std::string sampler_type = default_sampler;
  const auto add_planner = [&](const World& world) {
    auto planner = load_planner(agent, world);
    parts.planner = planner.make;
    part_nodes.set("planner", planner.resolved);
  };
  if (takes("model")) {
    const ConfigNode& node = part(agent, "model", [&] {
      return default_model(registry_, spec_, registry_.catalogs().exact_agents.contains(entry.type),
                           agent.at("model"));
    });
    auto model = registry_.catalogs().models.prepare(node, registry_, spec_);
    parts.model = model.make;
    sampler_type = model.example->default_sampler();
    const std::string doubt = doubt_prior(*model.example, rewards_);
    if (!doubt.empty()) warn(node, doubt);
    part_nodes.set("model", model.resolved);
    add_planner(model.example->example_world());
  }
  if (is_oracle) add_planner(truth->world());
  if (takes("sampler")) {
    const ConfigNode& node = part(agent, "sampler", [&] { return sampler_type; });
    auto sampler = registry_.catalogs().samplers.prepare(node, registry_);
    parts.sampler = sampler.make;
    part_nodes.set("sampler", sampler.resolved);
  }

  auto prepared = registry_.catalogs().agents.prepare(agent, registry_, parts);
  warn_of_idle_options(agent, *prepared.example);
  ConfigNode resolved = ConfigNode::map();
  resolved.set("name", ConfigNode::text(name));
  for (const ConfigNode* map : {&prepared.resolved, &part_nodes}) {
    for (const ConfigNode& child : map->children) resolved.set(child.key, child);
  }
  return {make_entry(name, prepared.make, parts), std::move(resolved)};
}

Catalog<Planner>::Prepared AgentLoader::load_planner(ConfigNode& holder, const World& world) {
  const ConfigNode& node = part(holder, "planner", [&] {
    std::string type = default_planner(registry_, world, spec_, holder.at("planner"));
    if (!type.empty()) return type;
    throw ConfigError(holder, fmt::format("no planner can plan in {}. Derive that world from "
                                          "Dynamics, whose simulate() is all that value_search "
                                          "needs, or register a planner that accepts it with "
                                          "Registry::add_planner()",
                                          world.kind()));
  });
  return registry_.catalogs().planners.prepare(node, registry_);
}

std::vector<std::string> AgentLoader::finish() {
  for (const std::string key : part_keys) {
    const ConfigNode* node = config_.find(key);
    if (node == nullptr || inherited_.contains(key)) continue;
    if (key == "model") registry_.catalogs().models.prepare(*node, registry_, spec_);
    if (key == "planner") registry_.catalogs().planners.prepare(*node, registry_);
    if (key == "sampler") registry_.catalogs().samplers.prepare(*node, registry_);
    warn(*node, "has no effect, as no agent uses it");
  }
  return warnings_;
}

void AgentLoader::warn_of_idle_options(const ConfigNode& node, const Agent& agent) {
  const auto* finder = dynamic_cast<const FindsIdleOptions*>(&agent);
  if (finder == nullptr) return;
  for (const IdleOption& idle : finder->idle_options(episodes_)) {
    const ConfigNode* option = node.find(idle.key);
    warn(option != nullptr ? *option : node, idle.problem);
  }
}

void AgentLoader::warn(const ConfigNode& node, std::string_view problem) {
  const std::string warning = ConfigError(node, problem).what();
  if (std::ranges::count(warnings_, warning) == 0) warnings_.push_back(warning);
}

/// The agent's own part, or else the config's, or else the default. It is added to `agent`, so
/// that an error about it finds its line, and gets the default type if it names none.
const ConfigNode& AgentLoader::part(ConfigNode& agent, const std::string& key,
                                    const std::function<std::string()>& default_type) {
  ConfigNode* node = agent.find(key);
  if (const ConfigNode* shared = config_.find(key); node == nullptr && shared != nullptr) {
    node = &agent.set(key, *shared);
    inherited_.insert(key);
  } else if (node == nullptr) {
    node = &agent.set(
        key,
        {.kind = ConfigNode::Kind::map, .place = agent.place + "." + key, .origin = agent.origin});
  }
  if (node->is_map() && node->find("type") == nullptr) {
    const std::string type = default_type();
    if (type.empty()) {
      const bool may_be_bandit = key == "model" && spec_.action_space.is_discrete();
      throw ConfigError(*node,
                        fmt::format("no {0} suits this environment by default; name one, "
                                    "as `lapsrl list {0}` shows them{1}",
                                    key,
                                    may_be_bandit ? ". If its observations are a bandit's "
                                                    "contexts, its spec needs `contextual = true`"
                                                  : ""));
    }
    node->set("type", ConfigNode::text(type));
  }
  return *node;
}

}  // namespace lapsrl::detail
