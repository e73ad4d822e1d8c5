
#include <fmt/format.h>

#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/experiment/registry.hpp>

namespace lapsrl::detail {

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
