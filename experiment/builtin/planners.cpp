#include <lapsrl/experiment/builtin/components.hpp>
#include <lapsrl/planners/greedy.hpp>
#include <lapsrl/planners/icem.hpp>
#include <lapsrl/planners/riccati.hpp>
#include <lapsrl/planners/value_iteration.hpp>
#include <lapsrl/planners/value_search.hpp>

namespace lapsrl::detail {

void add_planners(Registry& registry) {
  registry.add_planner<Greedy>("greedy", "Pulls the arm of the highest value.");
  registry.add_planner<ValueIteration>("value_iteration", "Solves a tabular MDP over the horizon.");
  registry.add_planner<Riccati>("riccati", "Linear feedback that is optimal for a linear system.");
  registry.add_planner<ValueSearch>("value_search",
                                    "A short search that ends in values for the whole episode.");
  registry.add_planner<Icem>("icem",
                             "Model-predictive control by the improved cross-entropy method.");
}

}  // namespace lapsrl::detail
