#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/agents/live_agent.hpp>
#include <lapsrl/models/bernoulli_arms.hpp>
#include <lapsrl/models/gaussian_arms.hpp>
#include <lapsrl/models/linear_arms.hpp>
#include <lapsrl/models/logistic_arms.hpp>
#include <lapsrl/models/shared_arms.hpp>
#include <lapsrl/planners/greedy.hpp>
#include <lapsrl/samplers/normal_approximation.hpp>

namespace lapsrl {
namespace {

Owned<Model> separate_arms(const EnvSpec& spec) {
  if (LogisticArms::suits(spec)) return LogisticArms(spec);
  if (LinearArms::suits(spec)) return LinearArms(spec);
  if (BernoulliArms::suits(spec)) return BernoulliArms(spec);
  return GaussianArms(spec);
}

}  // namespace

LiveAgent::Recipe LiveAgent::default_recipe() {
  const auto make = [](const EnvSpec& spec, std::uint64_t seed) {
    return SharedArms::suits(spec)
               ? LaPsrl(SharedArms(spec), Greedy(), NormalApproximation(), {.seed = seed})
               : LaPsrl(separate_arms(spec), Greedy(), AutoSampler(), {.seed = seed});
  };
  return {make, "lapsrl"};  // What a config calls the same agent.
}

}  // namespace lapsrl
