#include <lapsrl/agents/bayes_moss.hpp>
#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/agents/live/default_agent.hpp>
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

Owned<Agent> make_lapsrl(const EnvSpec& spec, std::uint64_t seed) {
  Owned<Model> model = default_bandit_model(spec);
  Owned<Sampler> sampler = AutoSampler();
  if (model->default_sampler() == "normal_approximation") sampler = NormalApproximation();
  return LaPsrl(std::move(model), Greedy(), std::move(sampler), {.seed = seed});
}

}  // namespace

LiveAgent::Recipe LiveAgent::default_recipe() {
  const auto make = [](const EnvSpec& spec, std::uint64_t seed) {
    return BayesMoss(default_bandit_model(spec), {.seed = seed});
  };
  return {make, "bayes_moss"};  // What a config calls the same agent.
}

LiveAgent::Factory detail::find_default_factory(const std::string& text) {
  if (const LiveAgent::Recipe recipe = LiveAgent::default_recipe(); text == recipe.text)
    return recipe.make;
  if (text == "lapsrl") return make_lapsrl;  // Files of the first releases have that default.
  throw InputError(text.empty()
                       ? "this agent was made by a factory; give the same one to load()"
                       : "this agent was made from a recipe; open it with load_live_agent()");
}

}  // namespace lapsrl
