#include <algorithm>

#include <fmt/format.h>

#include <lapsrl/agents/live/live_arms.hpp>
#include <lapsrl/agents/live/live_contexts.hpp>
#include <lapsrl/core/limits.hpp>

namespace lapsrl::detail {

LiveContexts::LiveContexts(const BanditProblem& given, bool sparse, Index most_one_hot)
    : given_(given.encoding),
      shown_(sparse ? given_.sparse_over(limits::categories) : given_),
      most_one_hot_(most_one_hot),
      seen_{.arms = {"any"},
            .encoding = sparse ? given_.sparse_over(most_one_hot) : given_,
            .arm_encoding = given.arm_encoding,
            .arm_features = {Vector::Zero(given.arm_encoding.size())},
            .pair_encoding = given.pair_encoding},
      spec_(seen_.spec()),
      from_given_(given_, seen()),
      from_shown_(shown_, seen()) {}

Observation LiveContexts::of(const Vector& features) const {
  if (features.size() != spec_.observation_space.dimension() - spec_.arm_features) {
    if (features.size() == given_.size()) return of(from_given_(features));
    if (features.size() == shown_.size()) return of(from_shown_(features));
    throw InputError(fmt::format("the context has {} features, but the problem has {}",
                                 features.size(), shown_.size()));
  }
  Observation observation = Vector::Zero(spec_.observation_space.dimension());
  if (features.size() > 0) std::copy_n(features.data(), features.size(), &observation[0]);
  check_live_features(seen(), features);
  spec_.check_codes(observation.vector());
  return observation;
}

FeatureMap LiveContexts::map_from(const BanditProblem& logged) const {
  try {
    if (logged.arm_encoding.sources() == seen_.arm_encoding.sources() &&
        logged.pair_encoding.sources() == seen_.pair_encoding.sources())
      return {logged.encoding, seen()};
    throw InputError(
        "its arms or pairs have other features. Read a file with the agent's problem()");
  } catch (const InputError& error) {
    throw InputError(fmt::format("the log is encoded otherwise than the agent: {}", error.what()));
  }
}

void LiveContexts::check(const Observation& observation) const {
  Index first = 0;
  for (const auto* part : {&seen_.encoding, &seen_.arm_encoding, &seen_.pair_encoding}) {
    check_live_features(*part, observation.vector().segment(first, part->size()));
    first += part->size();
  }
  spec_.check_codes(observation.vector());
}

}  // namespace lapsrl::detail
