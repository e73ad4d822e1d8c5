#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/agents/live_agent.hpp>
#include <lapsrl/models/bernoulli_arms.hpp>
#include <lapsrl/models/gaussian_arms.hpp>
#include <lapsrl/models/linear_arms.hpp>
#include <lapsrl/models/logistic_arms.hpp>
#include <lapsrl/planners/greedy.hpp>

namespace lapsrl {
namespace {

Owned<Model> default_model(const EnvSpec& spec) {
  if (!spec.noise_scale()) {
    throw InputError(
        "the problem needs binary_rewards, or else a noise_std: about how far a reward lies from "
        "its mean");
  }
  if (LogisticArms::suits(spec)) return LogisticArms(spec);
  if (LinearArms::suits(spec)) return LinearArms(spec);
  if (BernoulliArms::suits(spec)) return BernoulliArms(spec);
  return GaussianArms(spec);
}

}  // namespace

LiveAgent::Recipe LiveAgent::default_recipe() {
  const auto make = [](const EnvSpec& spec, std::uint64_t seed) {
    return LaPsrl(default_model(spec), Greedy(), AutoSampler(), {.seed = seed});
  };
  return {make, "lapsrl"};  // What a config calls the same agent.
}

}  // namespace lapsrl
