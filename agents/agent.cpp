#include <lapsrl/agents/agent.hpp>
#include <lapsrl/core/error.hpp>
#include <lapsrl/planners/greedy.hpp>

namespace lapsrl {

ArmChoice choose_uniformly(const Offer& offer, bool propensity, Rng& rng) {
  ArmChoice choice{rng.index(offer.size())};
  if (propensity) choice.propensity = 1 / static_cast<double>(offer.size());
  return choice;
}

ArmChoice choose_highest(const Vector& values, bool propensity, Rng& rng) {
  ArmChoice choice{random_argmax(values, rng)};
  if (propensity)
    choice.propensity =
        1 / static_cast<double>((values.array() == values[choice.position]).count());
  return choice;
}

ArmChoice Agent::choose_among(const Observation& context, const Offer& offer,
                              std::optional<Index> draws) {
  if (!offer.is_complete || offer.features.size() > 0) {
    throw InputError(
        "this agent cannot choose among some of the arms, or by their features. That needs the "
        "planner greedy, or an agent that overrides Agent::choose_among");
  }
  begin_episode();
  const Action action = act(context);
  Space::discrete(offer.size()).check(action, "the agent's action");
  if (!draws) return {action.index()};
  return {action.index(),
          propensity(context, action, *draws > 0 ? *draws : usual_propensity_draws)};
}

void Agent::fill_probabilities(const Observation& context, const Offer& offer,
                               Vector& probabilities) {
  const Index position = choose_among(context, offer, {}).position;
  if (position < 0 || position >= offer.size()) throw Error("the agent chose no arm of the offer");
  probabilities = Vector::Unit(offer.size(), position);
}

double Agent::propensity(const Observation& observation, const Action& action, Index draws) {
  Index hits = 1;
  for (Index k = 0; k < draws; ++k) {
    begin_episode();
    hits += act(observation) == action ? 1 : 0;
  }
  return static_cast<double>(hits) / static_cast<double>(draws + 1);
}

void Agent::add_arm() { throw InputError("this agent cannot add an arm"); }

void Agent::forget(const Observation& /*observation*/, const Action& /*action*/,
                   const Step& /*step*/) {
  throw InputError("this agent cannot forget data");
}

void Agent::reseed(std::uint64_t /*seed*/) {
  throw InputError("this agent cannot take a new seed, as it does not override Agent::reseed");
}

void Agent::persist(Archive& /*archive*/) {
  throw InputError("this agent cannot be saved or loaded, as it does not override Agent::persist");
}

}  // namespace lapsrl
