#pragma once

#include <lapsrl/experiment/registry.hpp>

namespace lapsrl::detail {

void add_agents(Registry& registry);
void add_environments(Registry& registry);
void add_models(Registry& registry);
void add_optimization(Registry& registry);
void add_planners(Registry& registry);
void add_priors(Registry& registry);
void add_samplers(Registry& registry);

}  // namespace lapsrl::detail
