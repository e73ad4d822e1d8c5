#include <cmath>
#include <utility>

#include <lapsrl/agents/bandits/arm_sampler.hpp>
#include <lapsrl/agents/epsilon_greedy.hpp>
#include <lapsrl/core/archive.hpp>

namespace lapsrl {

EpsilonGreedy::EpsilonGreedy(Owned<Model> model, Owned<Planner> planner, const Options& options)
    : PlanningAgent(std::move(model), std::move(planner), validated(options).warmup_episodes,
                    options.seed),
      options_(options) {
  options_.warmup_episodes = warmup_episodes();
  sample_arms_by<detail::ArmSampler>();
}

Action EpsilonGreedy::act(const Observation& observation) {
  planned_ = PlanningAgent::act(observation);
  if (episode() <= warmup_episodes() || rng().uniform() >= options_.epsilon) return planned_;
  const Space& space = model().spec().action_space;
  Action action = space.sample(rng());
  for (Index i = 0; i < action.size(); ++i) {
    if (std::isinf(space.low()[i]) && std::isinf(space.high()[i])) action[i] += planned_[i];
  }
  return action;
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
