#include <algorithm>

#include <fmt/format.h>

#include <lapsrl/core/advice.hpp>
#include <lapsrl/experiment/loader/agent_loader.hpp>
#include <lapsrl/experiment/loader/defaults.hpp>
#include <lapsrl/experiment/loader/tune.hpp>
#include <lapsrl/experiment/run/design.hpp>

namespace lapsrl::detail {
namespace {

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

/// A map without a type gets one only when it is loaded.
void proofread_part(const ConfigNode* node, const TypeIndex& catalog, const Registry& registry) {
  if (node == nullptr || (node->is_map() && node->find("type") == nullptr)) return;
  catalog.proofread(*node, registry);
}

void proofread_parts(const ConfigNode& holder, const Registry& registry) {
  proofread_part(holder.find("model"), registry.catalogs().models, registry);
  proofread_part(holder.find("planner"), registry.catalogs().planners, registry);
  if (const ConfigNode* sampler = holder.find("sampler")) {
    const TypeIndex& samplers = registry.catalogs().samplers;
    samplers.proofread(typed_or_first(sampler, samplers), registry);
  }
}

}  // namespace

std::size_t proofread(const ConfigNode& config, const Registry& registry) {
  if (const ConfigNode* written = config.find("env")) {
    registry.catalogs().environments.proofread(without(*written, reference_key), registry);
    proofread_part(written->find(reference_key), registry.catalogs().planners, registry);
  }
  UniqueNames names("agents");
  std::size_t count = 0;
  for (const ConfigNode& written : entries_of(config.at("agents"), "agents")) {
    const ComponentType& type = registry.catalogs().agents.find(written);
    names.read(component_node(written));
    const AgentSettings settings(written, type, config);
    for (const Variant& setting : settings.variants()) {
      ConfigNode agent = settings.node_of(setting);
      type.read(agent, registry);
      // An agent that takes no such part may have an option of that name.
      std::erase_if(agent.children,
                    [&](const ConfigNode& child) { return !type.has_other_key(child.key); });
      proofread_parts(agent, registry);
      ++count;
    }
  }
  proofread_parts(config, registry);
  return count;
}

void AgentLoader::consult(const auto& component, const ConfigNode& node) {
  const auto* advisor = dynamic_cast<const Advisor*>(&component);
  if (advisor == nullptr) return;
  for (const Advice& advice : advisor->advise(circumstances_.episodes)) {
    const ConfigNode* option = node.find(advice.option);
    const bool is_default = option == nullptr && !advice.option.empty();
    warn(option != nullptr ? *option : node, (is_default ? advice.option + " " : "") + advice.text);
  }
}

LoadedAgent AgentLoader::load(const ConfigNode& written) {
  registry_.catalogs().agents.find(written);
  const ConfigNode agent = component_node(written);
  return load_as(names_.read(agent), agent);
}

ConfigNode AgentLoader::load_settings(const ConfigNode& written, std::vector<AgentEntry>& entries) {
  const AgentSettings settings(written, registry_.catalogs().agents.find(written), config_);
  const std::string name = names_.read(component_node(written));
  inherited_.insert(settings.inherited().begin(), settings.inherited().end());
  ConfigNode tune = ConfigNode::list();
  for (const Variant& setting : settings.variants()) {
    LoadedAgent loaded = load_as(name, settings.node_of(setting));
    AgentEntry& entry = entries.emplace_back(std::move(loaded.entry));
    if (setting.at.empty()) return loaded.resolved;
    std::vector<std::string> keys;
    for (const auto& [key, value] : setting.at) keys.emplace_back(key);
    entry.setting = label_of(keys, label_values(setting.label()));
    ConfigNode& listed = tune.children.emplace_back(ConfigNode::map());
    listed.set("at", setting.label());
    for (const ConfigNode& option : loaded.resolved.children) {
      if (option.key != "name" && option.key != "type") listed.set(option.key, option);
    }
  }
  tune.place = written.at("tune").place;
  tune.origin = written.at("tune").origin;
  ConfigNode resolved = with_name(name, ConfigNode::map());
  resolved.set("type", written.at("type"));
  resolved.set("tune", std::move(tune));
  return resolved;
}

LoadedAgent AgentLoader::load_as(const std::string& name, ConfigNode agent) {
  const Catalogs& catalogs = registry_.catalogs();
  const ComponentType& type = catalogs.agents.find(agent);
  AgentParts parts{.spec = spec_};
  ConfigNode part_nodes = ConfigNode::map();
  const auto add_planner = [&](const World& world) {
    auto planner = load_planner(agent, world, !type.needs_ground_truth);
    parts.planner = planner.make;
    part_nodes.set("planner", planner.resolved);
  };
  std::string sampler_type;
  SamplerSetup sampler_setup;
  if (type.needs_ground_truth) {
    if (truth_ == nullptr)
      throw ConfigError(agent, "an oracle needs the ground truth, and there is none here");
    parts.truth = truth_;
    add_planner(truth_->world());
  }
  if (type.has_other_key("model")) {
    const ConfigNode& node = part(agent, "model", [&] {
      if (!type.usual_model.empty()) return type.usual_model;
      const ConfigNode* own = agent.find("planner");
      return default_model(registry_, spec_, type.needs_exact_posterior, agent.at("model"),
                           own != nullptr ? own : config_.find("planner"));
    });
    auto model = catalogs.models.prepare(node, registry_, spec_);
    consult(*model.example, node);
    if (const auto* reach = dynamic_cast<const StatesRewardReach*>(&*model.example)) {
      if (const auto advice = advice_on_prior(*reach, circumstances_.rewards)) warn(node, *advice);
    }
    parts.model = model.make;
    part_nodes.set("model", model.resolved);
    sampler_type = model.example->default_sampler();
    if (type.has_other_key("planner")) add_planner(model.example->example_world());
  }
  if (type.has_other_key("sampler")) {
    const ConfigNode& node = part(agent, "sampler", [&] { return sampler_type; });
    auto sampler = catalogs.samplers.prepare(node, registry_);
    consult(*sampler.example, node);
    parts.sampler = sampler.make;
    part_nodes.set("sampler", sampler.resolved);
    sampler_setup = sampler.example->setup();
  }

  auto prepared = catalogs.agents.prepare(agent, registry_, parts);
  consult(*prepared.example, agent);
  LoadedAgent loaded{make_entry(name, prepared.make, parts), with_name(name, prepared.resolved)};
  loaded.entry.sampler_setup = sampler_setup;
  for (const ConfigNode& node : part_nodes.children) loaded.resolved.set(node.key, node);
  return loaded;
}

Catalog<Planner>::Prepared AgentLoader::load_planner(ConfigNode& holder, const World& world,
                                                     bool has_model) {
  const ConfigNode& node = part(holder, "planner", [&] {
    std::string type = default_planner(registry_, world, spec_, has_model, holder.at("planner"));
    if (!type.empty()) return type;
    throw ConfigError(holder, fmt::format("no planner can plan in {}. Derive that world from "
                                          "Dynamics, whose simulate() is all that value_search "
                                          "needs, or register a planner that accepts it with "
                                          "Registry::add_planner()",
                                          world.kind()));
  });
  auto planner = registry_.catalogs().planners.prepare(node, registry_);
  consult(*planner.example, node);
  return planner;
}

std::vector<std::string> AgentLoader::finish() {
  for (const std::string key : {"model", "planner", "sampler"}) {
    const ConfigNode* node = config_.find(key);
    if (node == nullptr || inherited_.contains(key)) continue;
    if (key == "model") registry_.catalogs().models.prepare(*node, registry_, spec_);
    if (key == "planner") registry_.catalogs().planners.prepare(*node, registry_);
    if (key == "sampler") registry_.catalogs().samplers.prepare(*node, registry_);
    warn(*node, "has no effect, as no agent uses it");
  }
  return warnings_;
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

ConfiguredAgent configure_agent(const ConfigNode& agent, const EnvSpec& spec,
                                const Registry& registry) {
  const ConfigNode config = ConfigNode::map();
  AgentLoader loader(config, spec, nullptr, registry);
  return {loader.load(agent), loader.finish()};
}

}  // namespace lapsrl::detail
