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
      spec_(seen_.spec()) {}

Observation LiveContexts::of(const Vector& features) const {
  if (features.size() != seen().size()) {
    for (const FeatureEncoding* wider : {&given_, &shown_}) {
      if (features.size() == wider->size()) return of(seen().compact(*wider, features));
    }
    throw InputError(fmt::format("the context has {} features, but the problem has {}",
                                 features.size(), shown_.size()));
  }
  Observation observation = Vector::Zero(spec_.observation_space.dimension());
  if (features.size() > 0) std::copy_n(features.data(), features.size(), &observation[0]);
  check_live_features(seen(), features);
  spec_.check_codes(observation.vector());
  return observation;
}

void LiveContexts::check_log(const BanditProblem& logged) const {
  const bool has_contexts =
      logged.encoding.sources() == seen().sources() ||
      logged.encoding.sparse_over(most_one_hot_).sources() == seen().sources();
  if (has_contexts && logged.arm_encoding.sources() == seen_.arm_encoding.sources() &&
      logged.pair_encoding.sources() == seen_.pair_encoding.sources())
    return;
  throw InputError(
      "the log's contexts are encoded otherwise than the agent's. Read the log with the agent's "
      "problem()");
}

std::pair<Observation, Index> LiveContexts::from_log(const BanditProblem& logged,
                                                     const Observation& observation) const {
  auto found = logged.without_slot(observation);
  if (logged.encoding.size() == seen().size()) return found;
  Vector compacted(spec_.observation_space.dimension());
  compacted << seen().compact(logged.encoding, found.first.vector()),
      observation.vector().tail(spec_.arm_features);
  return {compacted, found.second};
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
