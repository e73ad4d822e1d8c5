#include <fmt/format.h>

#include <lapsrl/core/text.hpp>
#include <lapsrl/experiment/builtin/detail/components.hpp>
#include <lapsrl/experiment/registry.hpp>

namespace lapsrl {

const Registry& Registry::builtin() {
  static const Registry registry = [] {
    Registry all;
    detail::add_priors(all);
    detail::add_environments(all);
    detail::add_models(all);
    detail::add_planners(all);
    detail::add_samplers(all);
    detail::add_agents(all);
    detail::add_optimization(all);
    return all;
  }();
  return registry;
}

std::string Registry::default_model(const EnvSpec& spec, bool exact) const {
  std::vector<std::string> fitting;
  for (const auto& [type, suits] : default_models_) {
    if (suits(spec)) fitting.push_back(type);
  }
  if (fitting.empty()) return {};
  if (!exact || fitting.size() == 1) return fitting.front();
  const auto found = std::ranges::find_if(fitting, [&](const std::string& type) {
    try {
      return models.prepare(Node::text(type), *this, spec).example->has_exact_posterior();
    } catch (const InputError&) {
      return false;  // It needs an option that has no default.
    }
  });
  return found != fitting.end() ? *found : fitting.front();
}

std::string Registry::default_planner(const World& world) const {
  for (const std::string& type : planners.types()) {
    if (planners.prepare(Node::text(type), *this).example->accepts(world)) return type;
  }
  return {};
}

std::vector<ComponentDescription> Registry::describe() const {
  std::vector<ComponentDescription> all;
  environments.describe(*this, all);
  agents.describe(*this, all);
  models.describe(*this, all);
  regressions.describe(*this, all);
  priors.describe(*this, all);
  all.insert(all.end(), joint_priors_.begin(), joint_priors_.end());
  samplers.describe(*this, all);
  planners.describe(*this, all);
  objectives.describe(*this, all);
  domains.describe(*this, all);
  optimizers.describe(*this, all);
  return all;
}

Distribution read_distribution(const Node& node, const Registry& registry) {
  const Node* type = node.is_map() ? node.find("type") : &node;
  for (const ComponentDescription& joint : registry.joint_priors_) {
    if (type == nullptr || type->value != joint.type) continue;
    throw ConfigError(node, fmt::format("{} is a prior of several parameters together, but this "
                                        "option takes a distribution of one: {}",
                                        joint.type, join(registry.priors.types())));
  }
  return Distribution(share(registry.priors.prepare(node, registry).example));
}

Node distribution_node(const Distribution& distribution, const Registry& registry) {
  const Density& density = *distribution;
  const auto writer = registry.prior_writers_.find(typeid(density));
  if (writer == registry.prior_writers_.end()) {
    throw InputError("a distribution is in use whose class is not registered with add_prior()");
  }
  return writer->second(density, registry);
}

}  // namespace lapsrl
