#include <lapsrl/agents/agent.hpp>
#include <lapsrl/core/error.hpp>

namespace lapsrl {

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

void Agent::persist(Archive& /*archive*/) {
  throw InputError("this agent cannot be saved or loaded, as it does not override Agent::persist");
}

}  // namespace lapsrl
