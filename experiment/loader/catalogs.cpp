#include <fmt/format.h>

#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/experiment/registry.hpp>

namespace lapsrl::detail {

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
