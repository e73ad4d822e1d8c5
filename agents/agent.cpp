#include <lapsrl/agents/agent.hpp>
#include <lapsrl/agents/bandits/propensity.hpp>
#include <lapsrl/core/error.hpp>

namespace lapsrl {

Action Agent::act_within(const Observation& observation, const Mask& mask) {
  if (mask.empty()) return act(observation);
  const Space actions = Space::discrete(std::ssize(mask));
  check_mask(mask, actions);
  Action action = act(observation);
  actions.check(action, "the agent's action");
  if (allows(mask, action)) return action;
  throw InputError("this agent cannot keep to a mask, as it does not override Agent::act_within");
}

ArmChoice Agent::choose_among(const Observation& context, const Offer& offer,
                              std::optional<Index> draws) {
  if (!offer.is_complete || offer.features.size() > 0) {
    throw InputError(
        "this agent cannot choose among some of the arms, or by their features. That needs the "
        "planner greedy, or an agent that overrides Agent::choose_among");
  }
  return detail::choose_repeatedly(draws, [&] {
    begin_episode();
    const Action action = act(context);
    Space::discrete(offer.size()).check(action, "the agent's action");
    return action.index();
  });
}

void Agent::persist(Archive& /*archive*/) {
  throw InputError("this agent cannot be saved or loaded, as it does not override Agent::persist");
}

void Agent::reseed(std::uint64_t /*seed*/) {
  throw InputError("this agent cannot take a new seed, as it does not override Agent::reseed");
}

}  // namespace lapsrl
