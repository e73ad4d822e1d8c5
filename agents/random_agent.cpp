#include <lapsrl/agents/bandits/propensity.hpp>
#include <lapsrl/agents/random_agent.hpp>
#include <lapsrl/core/archive.hpp>

namespace lapsrl {

ArmChoice RandomAgent::choose_among(const Observation& context, const Offer& offer,
                                    std::optional<Index> draws) {
  offer.check(spec_, context);
  return detail::choose_uniformly(offer, draws, rng_);
}

Vector RandomAgent::probabilities(const Observation& context, const Offer& offer) {
  offer.check(spec_, context);
  return Vector::Constant(offer.size(), 1 / static_cast<double>(offer.size()));
}

void RandomAgent::persist(Archive& archive) {
  archive.same("agent", "random");
  for (Index added = archive.spaces(spec_); added > 0; --added) add_arm();
  archive("rng", rng_);
}

}  // namespace lapsrl
