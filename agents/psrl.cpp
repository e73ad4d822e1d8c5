#include <utility>

#include <fmt/format.h>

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
}

void Psrl::draw_values(const Observation& context, const Offer& offer, Vector& values) {
  const std::span<const Belief> known = exact_beliefs(context, offer);
  if (known.empty()) return PlanningAgent::draw_values(context, offer, values);
  std::ranges::transform(known, values.begin(), [&](const Belief& one) { return one.draw(rng()); });
}

}  // namespace lapsrl
