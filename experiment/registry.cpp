
#include <lapsrl/experiment/builtin/components.hpp>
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

}  // namespace lapsrl
