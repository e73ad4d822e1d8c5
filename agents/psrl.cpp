#include <utility>

#include <fmt/format.h>

#include <lapsrl/agents/bandits/arm_sampler.hpp>
#include <lapsrl/agents/psrl.hpp>

namespace lapsrl {

Psrl::Psrl(Owned<Model> model, Owned<Planner> planner, const Options& options)
    : PlanningAgent(std::move(model), std::move(planner), validated(options).warmup_episodes,
                    options.seed, options.best_of),
      options_(options) {
  options_.warmup_episodes = warmup_episodes();
  if (!this->model().has_exact_posterior()) {
    throw OptionError("model", fmt::format("{} has no exact posterior with this prior and noise, "
                                           "so psrl cannot use it. Use lapsrl, which needs none.",
                                           this->model().name()));
  }
  sample_arms_by<detail::ExactArmSampler>();
}

}  // namespace lapsrl
