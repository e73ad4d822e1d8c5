#include <algorithm>

#include <fmt/format.h>

#include <lapsrl/core/detail/phrases.hpp>
#include <lapsrl/experiment/registry.hpp>

namespace lapsrl::detail {

std::string default_model(const Registry& registry, const EnvSpec& spec, bool exact) {
  std::vector<std::string> fitting;
  for (const auto& [type, suits] : registry.catalogs().default_models) {
    if (suits(spec)) fitting.push_back(type);
  }
  if (fitting.empty()) return {};
  if (!exact || fitting.size() == 1) return fitting.front();
  const auto found = std::ranges::find_if(fitting, [&](const std::string& type) {
    try {
      return registry.catalogs()
          .models.prepare(ConfigNode::text(type), registry, spec)
          .example->has_exact_posterior();
    } catch (const InputError&) {
      return false;  // It needs an option that has no default.
    }
  });
  return found != fitting.end() ? *found : fitting.front();
}

std::string default_planner(const Registry& registry, const World& world) {
  const auto& planners = registry.catalogs().planners;
  for (const std::string& type : planners.types()) {
    if (planners.prepare(ConfigNode::text(type), registry).example->accepts(world)) return type;
  }
  return {};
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
