#include <cmath>

#include <lapsrl/agents/abilities.hpp>
#include <lapsrl/agents/bandits/propensity.hpp>
#include <lapsrl/core/numerics/rounding.hpp>

namespace lapsrl::detail {

Vector probabilities_of(Agent& agent, const Observation& context, const Offer& offer) {
  auto* const stating = dynamic_cast<StatesProbabilities*>(&agent);
  if (stating == nullptr)
    return Vector::Unit(offer.size(), offer.checked(agent.choose_among(context, offer, {})));
  Vector probabilities = stating->probabilities(context, offer);
  if (probabilities.size() != offer.size() || !(probabilities.array() >= 0).all() ||
      std::abs(probabilities.sum() - 1) > coarse_rounding) {
    throw Error(
        "the agent's probabilities must be one for each arm on offer, none negative, and sum to 1");
  }
  return probabilities;
}

}  // namespace lapsrl::detail
