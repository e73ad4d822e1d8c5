#include <lapsrl/experiment/builtin/components.hpp>
#include <lapsrl/samplers/optimize/gradient_search.hpp>
#include <lapsrl/samplers/optimize/landscapes.hpp>
#include <lapsrl/samplers/optimize/zero_one_problem.hpp>

namespace lapsrl::detail {

void add_optimization(Registry& registry) {
  registry.add_objective<ZeroOneProblem>("zero_one", "The error rate of a linear classifier.");
  registry.add_objective<NoisyThreshold>(
      "noisy_threshold", "The error rate of a threshold on a line, with many shallow minima.");
  registry.add_objective<DoubleWell>("double_well", "Two smooth wells with a saddle between them.");

  registry.add_domain<BallDomain>("ball", "The points within a distance of a centre.");
  registry.add_domain<BoxDomain>("box", "An interval for each coordinate.");
  registry.add_domain<ShellDomain>("shell", "The points between two spheres.");

  // The first is the default.
  registry.add_optimizer<SgldOptimizer>("sgld", "Stochastic gradient Langevin dynamics.");
  registry.add_optimizer<LangevinOptimizer>("langevin", "SGLD with the gradient of all the data.");
  registry.add_optimizer<SgdOptimizer>("sgd", "Projected stochastic gradient descent.");
  registry.add_optimizer<PerturbedSgdOptimizer>("perturbed_sgd",
                                                "SGD with bounded noise added to the gradient.");
}

}  // namespace lapsrl::detail
