#include <lapsrl/experiment/builtin/components.hpp>
#include <lapsrl/samplers/ensemble.hpp>
#include <lapsrl/samplers/langevin.hpp>
#include <lapsrl/samplers/normal_approximation.hpp>
#include <lapsrl/samplers/nuts.hpp>

namespace lapsrl::detail {

void add_samplers(Registry& registry) {
  // The first is the default of `lapsrl sample`.
  registry.add_sampler<AutoSampler>(
      "auto", "Langevin steps or trajectories, and jumps between modes. The default.");
  registry.add_sampler<Nuts>(
      "nuts", "The no-U-turn sampler, with steps that adapt to the local curvature.");
  registry.add_sampler<Ula>("ula", "The unadjusted Langevin algorithm.");
  registry.add_sampler<Sgld>("sgld", "Langevin steps on minibatch gradients.");
  registry.add_sampler<SvrgLd>("svrg_ld", "Minibatches corrected against the last full gradient.");
  registry.add_sampler<SarahLd>(
      "sarah_ld", "Minibatches corrected against the last step. The paper's sampler.");
  registry.add_sampler<Mala>("mala", "Langevin steps with a Metropolis correction.");
  registry.add_sampler<Underdamped>("underdamped", "Langevin dynamics with momentum.");
  registry.add_sampler<NormalApproximation>(
      "normal_approximation", "A Gaussian that follows the posterior. Fast, and approximate.");
  registry.add_sampler<Ensemble>("ensemble",
                                 "One of several estimates with randomised priors. A baseline.");
}

}  // namespace lapsrl::detail
