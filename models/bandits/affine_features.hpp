#pragma once

#include <lapsrl/core/env_spec.hpp>
#include <lapsrl/models/scales/feature_scales.hpp>

namespace lapsrl {

/// A context's features, and after them a 1 if there is an intercept. The context is multiplied by
/// a gain, so that one prior on all weights of a potential can be narrower on the slopes. Threads
/// cannot share of().
class AffineFeatures {
 public:
  /// Throws OptionError if that leaves no feature.
  AffineFeatures(const EnvSpec& spec, bool intercept, double gain = 1)
      : features_(Vector::Ones(spec.observation_space.dimension() + (intercept ? 1 : 0))),
        slopes_(spec.observation_space.dimension()),
        gain_(gain) {
    if (features_.size() == 0) {
      throw OptionError("intercept", "must be true, as this bandit has no contexts");
    }
  }

  Index size() const { return features_.size(); }

  /// It lasts until the next call.
  const Vector& of(const Observation& context) const {
    features_.head(context.size()) = gain_ * context.vector();
    return features_;
  }

  /// Turns weights of of() into those of the context itself, as dot() takes them.
  void remove_gain(Eigen::Ref<Vector> weights) const { weights.head(slopes_) *= gain_; }

  double dot(const Eigen::Ref<const Vector>& weights, const Observation& context) const {
    const double offset = size() > context.size() ? weights[context.size()] : 0;
    return offset + weights.head(context.size()).dot(context.vector());
  }

 private:
  mutable Vector features_;
  Index slopes_;
  double gain_;
};

/// The units in which a regression under this prior, or under the default, wants its features.
inline FeatureUnits regression_units(const std::optional<Distribution>& prior, bool intercept) {
  if (prior) return FeatureUnits::raw;
  return intercept ? FeatureUnits::standardized : FeatureUnits::scaled;
}

}  // namespace lapsrl
