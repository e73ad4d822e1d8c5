#pragma once

#include <lapsrl/core/env_spec.hpp>
#include <lapsrl/models/scales/feature_scales.hpp>

namespace lapsrl {

/// A context's features, and after them a 1 if there is an intercept. Threads cannot share of().
class AffineFeatures {
 public:
  /// Throws OptionError if that leaves no feature.
  AffineFeatures(const EnvSpec& spec, bool intercept)
      : features_(Vector::Ones(spec.observation_space.dimension() + (intercept ? 1 : 0))) {
    if (features_.size() == 0) {
      throw OptionError("intercept", "must be true, as this bandit has no contexts");
    }
  }

  Index size() const { return features_.size(); }

  /// It lasts until the next call.
  const Vector& of(const Observation& context) const {
    features_.head(context.size()) = context.vector();
    return features_;
  }

  double dot(const Eigen::Ref<const Vector>& weights, const Observation& context) const {
    const double offset = size() > context.size() ? weights[context.size()] : 0;
    return offset + weights.head(context.size()).dot(context.vector());
  }

 private:
  mutable Vector features_;
};

/// The units in which a regression under this prior, or under the default, wants its features.
inline FeatureUnits regression_units(const std::optional<Distribution>& prior, bool intercept) {
  if (prior) return FeatureUnits::raw;
  return intercept ? FeatureUnits::standardized : FeatureUnits::scaled;
}

}  // namespace lapsrl
