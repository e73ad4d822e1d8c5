#include <cmath>
#include <utility>

#include <lapsrl/agents/epsilon_greedy.hpp>
#include <lapsrl/core/archive.hpp>

namespace lapsrl {

EpsilonGreedy::EpsilonGreedy(Owned<Model> model, Owned<Planner> planner, const Options& options)
    : PlanningAgent(std::move(model), std::move(planner), validated(options).warmup_episodes,
                    options.seed),
      options_(options) {
  options_.warmup_episodes = warmup_episodes();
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

double EpsilonGreedy::propensity(const Observation& observation, const Action& action,
                                 Index draws) {
  double greedy = PlanningAgent::propensity(observation, action, draws);
  if (episode() <= warmup_episodes()) return greedy;
  // That estimate counts this choice as one of the planner's.
  if (planned_ != action) greedy = std::max(greedy - 1 / static_cast<double>(draws + 1), 0.0);
  const auto arms = static_cast<double>(model().spec().action_space.count());
  return (1 - options_.epsilon) * greedy + options_.epsilon / arms;
}

ArmChoice EpsilonGreedy::choose_among(const Observation& context, const Offer& offer,
                                      std::optional<Index> draws) {
  if (!plays_offers()) return Agent::choose_among(context, offer, draws);
  ArmChoice choice = play_offer(context, offer, {});
  const double epsilon = random_share();
  if (epsilon == 1 || rng().uniform() < epsilon) choice.position = rng().index(offer.size());
  if (draws) choice.propensity = offered_probabilities(offer.size())[choice.position];
  return choice;
}

void EpsilonGreedy::fill_probabilities(const Observation& context, const Offer& offer,
                                       Vector& probabilities) {
  if (!plays_offers()) return Agent::fill_probabilities(context, offer, probabilities);
  play_offer(context, offer, {});
  probabilities = offered_probabilities(offer.size());
}

Vector EpsilonGreedy::offered_probabilities(Index arms) const {
  const double epsilon = random_share();
  Vector probabilities = Vector::Constant(arms, epsilon / static_cast<double>(arms));
  if (epsilon == 1) return probabilities;
  const Vector& values = offered_values();
  const auto is_best = values.array() == values.maxCoeff();
  probabilities.array() +=
      (1 - epsilon) / static_cast<double>(is_best.count()) * is_best.cast<double>();
  return probabilities;
}

void EpsilonGreedy::persist(Archive& archive) {
  persist_loop(archive, "epsilon_greedy");
  archive("planned action", planned_);
}

}  // namespace lapsrl
