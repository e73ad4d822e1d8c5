#include <cmath>
#include <utility>

#include <lapsrl/agents/bandits/arm_sampler.hpp>
#include <lapsrl/agents/epsilon_greedy.hpp>
#include <lapsrl/core/archive.hpp>

namespace lapsrl {

EpsilonGreedy::EpsilonGreedy(Owned<Model> model, Owned<Planner> planner, const Options& options)
    : PlanningAgent(std::move(model), std::move(planner), validated(options).warmup_episodes,
                    options.seed, /*best_of=*/1, /*draws=*/false),
      options_(options) {
  options_.warmup_episodes = warmup_episodes();
  if (options_.noise_std > 0 && this->model().spec().action_space.is_discrete())
    throw OptionError("noise_std", "needs continuous actions");
  sample_arms_by<detail::ArmSampler>();
}

Action EpsilonGreedy::act_within(const Observation& observation, const Mask& mask) {
  planned_ = PlanningAgent::act_within(observation, mask);
  if (is_warming_up()) return planned_;
  if (rng().uniform() >= options_.epsilon) return options_.noise_std > 0 ? jittered() : planned_;
  const Space& space = model().spec().action_space;
  Action action = sample_within(space, mask, rng());
  for (Index i = 0; i < action.size(); ++i) {
    if (std::isinf(space.low()[i]) && std::isinf(space.high()[i])) action[i] += planned_[i];
  }
  return action;
}

Action EpsilonGreedy::jittered() {
  const Space& space = model().spec().action_space;
  Action action = planned_;
  for (Index i = 0; i < action.size(); ++i) {
    const double reach = (space.high()[i] - space.low()[i]) / 2;
    action[i] += options_.noise_std * (std::isfinite(reach) ? reach : 1) * rng().normal();
  }
  return space.clip(action);
}

ArmChoice EpsilonGreedy::choose_among(const Observation& context, const Offer& offer,
                                      std::optional<Index> draws) {
  if (!chooses_by_values()) return PlanningAgent::choose_among(context, offer, draws);
  ArmChoice choice = PlanningAgent::choose_among(context, offer, {});
  const double epsilon = random_share();
  if (epsilon == 1 || rng().uniform() < epsilon) choice.position = rng().index(offer.size());
  if (draws) choice.propensity = offered_probabilities(offer.size())[choice.position];
  return choice;
}

Vector EpsilonGreedy::probabilities(const Observation& context, const Offer& offer) {
  const Index position = PlanningAgent::choose_among(context, offer, {}).position;
  // Under another planner that was a choice by act(), which is right on average.
  if (!chooses_by_values()) return Vector::Unit(offer.size(), position);
  return offered_probabilities(offer.size());
}

Vector EpsilonGreedy::offered_probabilities(Index count) {
  const double epsilon = random_share();
  Vector shares = Vector::Constant(count, epsilon / static_cast<double>(count));
  if (epsilon == 1) return shares;
  const Vector& values = arms()->values();
  const auto is_best = values.array() == values.maxCoeff();
  shares.array() += (1 - epsilon) / static_cast<double>(is_best.count()) * is_best.cast<double>();
  return shares;
}

void EpsilonGreedy::persist(Archive& archive) {
  persist_loop(archive, "epsilon_greedy");
  archive("planned action", planned_);
}

}  // namespace lapsrl
