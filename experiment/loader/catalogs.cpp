#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include <lapsrl/core/detail/phrases.hpp>
#include <lapsrl/experiment/registry.hpp>

namespace lapsrl::detail {
namespace {

/// For discrete actions, a user's own model or planner is the default where it fits, and the
/// general built-in ones come after it. icem, which fits none, must not be the one to explain why.
void put_general_last(std::vector<std::string>& types, const EnvSpec& spec) {
  if (!spec.action_space.is_discrete()) return;
  for (const char* general : {"mlp_dynamics", "neural_linear_dynamics", "value_search", "icem"}) {
    if (std::erase(types, general) > 0) types.emplace_back(general);
  }
}

/// Puts first the types that have every option which `options` sets.
void put_takers_first(std::vector<std::string>& types, const ConfigNode& options,
                      const TypeIndex& catalog, const Registry& registry) {
  if (options.children.empty()) return;
  std::vector<ComponentDescription> all;
  catalog.describe(registry, all);
  const auto takes_all = [&](const std::string& type) {
    const auto& fields = std::ranges::find(all, type, &ComponentDescription::type)->fields;
    return std::ranges::all_of(options.children, [&](const ConfigNode& option) {
      return std::ranges::count(fields, option.key, &FieldDescription::key) > 0;
    });
  };
  // Under Clang, std::stable_partition of libstdc++ 12 draws a deprecation warning.
  std::vector<std::string> takers;
  std::ranges::copy_if(types, std::back_inserter(takers), takes_all);
  std::erase_if(types, takes_all);
  types.insert(types.begin(), takers.begin(), takers.end());
}

}  // namespace

std::string default_model(const Registry& registry, const EnvSpec& spec, bool exact,
                          const ConfigNode& options) {
  std::vector<std::string> fitting;
  for (const auto& [type, suits] : registry.catalogs().default_models) {
    if (suits(spec)) fitting.push_back(type);
  }
  if (fitting.empty()) return {};
  put_general_last(fitting, spec);
  put_takers_first(fitting, options, registry.catalogs().models, registry);
  if (!exact || fitting.size() == 1) return fitting.front();
  std::string refused;
  for (const std::string& type : fitting) {
    try {
      const auto model = registry.catalogs().models.prepare(ConfigNode::text(type), registry, spec);
      if (model.example->has_exact_posterior()) return type;
    } catch (const InputError&) {
      if (refused.empty()) refused = type;  // Its error tells the user what stands in the way.
    }
  }
  return refused.empty() ? fitting.front() : refused;
}

std::string default_planner(const Registry& registry, const World& world, const EnvSpec& spec,
                            const ConfigNode& options) {
  const auto& planners = registry.catalogs().planners;
  std::vector<std::string> types = planners.types();
  put_general_last(types, spec);
  put_takers_first(types, options, planners, registry);
  std::string refused;
  for (const std::string& type : types) {
    try {
      const auto planner = planners.prepare(ConfigNode::text(type), registry);
      if (!planner.example->accepts(world)) continue;
      planner.example->check_spec(spec);
      return type;
    } catch (const InputError&) {
      if (refused.empty()) refused = type;
    }
  }
  return refused;
}

void Catalogs::describe(const Registry& registry, std::vector<ComponentDescription>& all) const {
  environments.describe(registry, all);
  agents.describe(registry, all);
  models.describe(registry, all);
  const std::size_t first_regression = all.size();
  regressions.describe(registry, all);
  for (auto& regression : std::span(all).subspan(first_regression)) regression.kind = "regression";
  priors.describe(registry, all);
  all.insert(all.end(), joint_priors.begin(), joint_priors.end());
  samplers.describe(registry, all);
  planners.describe(registry, all);
  objectives.describe(registry, all);
  domains.describe(registry, all);
  optimizers.describe(registry, all);
}

Distribution read_distribution(const ConfigNode& node, const Registry& registry) {
  const ConfigNode* type = node.is_map() ? node.find("type") : &node;
  for (const ComponentDescription& joint : registry.catalogs().joint_priors) {
    if (type == nullptr || type->value != joint.type) continue;
    throw ConfigError(node, fmt::format("{} is a prior of several parameters together, but this "
                                        "option takes a distribution of one: {}",
                                        joint.type, join(registry.catalogs().priors.types())));
  }
  return Distribution(share(registry.catalogs().priors.prepare(node, registry).example));
}

ConfigNode distribution_node(const Distribution& distribution, const Registry& registry) {
  const Density& density = *distribution;
  const auto writer = registry.catalogs().prior_writers.find(typeid(density));
  if (writer == registry.catalogs().prior_writers.end()) {
    throw InputError("a distribution is in use whose class is not registered with add_prior()");
  }
  return writer->second.write(density, writer->second.type, registry);
}

}  // namespace lapsrl::detail
