#pragma once

#include <lapsrl/agents/live_agent.hpp>
#include <lapsrl/core/data/feature_map.hpp>

namespace lapsrl::detail {

/// Turns a caller's contexts into observations, in which wide texts may have become codes. These
/// have zeros for an arm's features, and lack a slot's. It never changes, so threads can share it.
class LiveContexts {
 public:
  /// With `sparse`, each text of over `most_one_hot` categories becomes a code.
  LiveContexts(const BanditProblem& given, bool sparse, Index most_one_hot);

  /// As the caller has it.
  const FeatureEncoding& given() const { return given_; }
  /// As LiveAgent::problem() has it, with the codes that a file would be read with.
  const FeatureEncoding& shown() const { return shown_; }
  /// As the agent sees it.
  const FeatureEncoding& seen() const { return seen_.encoding; }
  Index most_one_hot() const { return most_one_hot_; }

  /// Each throws InputError for a context that does not fit.
  Observation of(const Record& context) const { return of(seen().encode(context)); }
  /// The features may be of any of the three encodings.
  Observation of(const Vector& features) const;

  /// What turns the observations of a log of this problem, without their slots, into these. Throws
  /// InputError if nothing can.
  FeatureMap map_from(const BanditProblem& logged) const;
  /// Throws InputError for an observation with a value that is too large, or an unknown code.
  void check(const Observation& observation) const;
  void check_codes(const Observation& observation) const {
    spec_.check_codes(observation.vector());
  }

 private:
  FeatureEncoding given_;
  FeatureEncoding shown_;
  Index most_one_hot_;
  BanditProblem seen_;  ///< With no more than its encodings.
  EnvSpec spec_;
  FeatureMap from_given_;
  FeatureMap from_shown_;
};

}  // namespace lapsrl::detail
