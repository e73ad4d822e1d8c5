#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/agents/live_agent.hpp>
#include <lapsrl/models/bandits/builtin_models.hpp>
#include <lapsrl/planners/greedy.hpp>
#include <lapsrl/samplers/normal_approximation.hpp>

namespace lapsrl {
namespace {

Owned<Model> default_bandit_model(const EnvSpec& spec) {
  spec.require_bandit("a live agent");
  std::unique_ptr<Model> model;
  detail::for_each_bandit_model([&]<class T>(std::type_identity<T>, auto... /*names*/) {
    if constexpr (requires { T::suits(spec); }) {
      if (!model && T::suits(spec)) model = std::make_unique<T>(spec);
    }
  });
  return model;
}

Owned<Sampler> default_sampler_of(const Model& model) {
  if (model.default_sampler() == "normal_approximation") return NormalApproximation();
  return AutoSampler();
}

}  // namespace

LiveAgent::Recipe LiveAgent::default_recipe() {
  const auto make = [](const EnvSpec& spec, std::uint64_t seed) {
    Owned<Model> model = default_bandit_model(spec);
    Owned<Sampler> sampler = default_sampler_of(*model);
    return LaPsrl(std::move(model), Greedy(), std::move(sampler), {.seed = seed});
  };
  return {make, "lapsrl"};  // What a config calls the same agent.
}

}  // namespace lapsrl
