#pragma once

#include <vector>

#include <lapsrl/core/env_spec.hpp>
#include <lapsrl/models/scales/value_sample.hpp>

namespace lapsrl {

/// How a model wants the numbers of a context.
enum class FeatureUnits {
  raw,           ///< As they come, as a prior that was stated for them needs.
  scaled,        ///< Of size 1 about 0, which keeps a regression without an intercept as it is.
  standardized,  ///< Of size 1 about their centre.
};

/// The units of a context's numbers, as learned from the contexts of all arms. A centre or a scale
/// that the spec states is kept. An outlier counts as the nearest other value, and a number that
/// has not yet varied, or is missing, counts as 0.
class FeatureScales {
 public:
  FeatureScales() = default;
  FeatureScales(const EnvSpec& spec, FeatureUnits units);

  /// The context in these units. It lasts until the next call, and no longer than `context`.
  /// Threads cannot share this.
  const Observation& of(const Observation& context) const {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter)
    return numbers_.empty() ? context : convert(context);
  }
  /// The context in its own units, but for its outliers.
  Observation winsorized(Observation context) const;
  /// What a step of one in the entry's own units is in these. It is 0 until the entry has varied.
  double gain(Index entry) const;

  /// Returns whether the context has a value that the units in use do not suit.
  bool add(const Observation& context);
  /// Forgets the contexts, but not the units in use.
  void clear();
  /// Requires a context. Returns whether of() has changed for any that was added.
  bool renew();

  void persist(Archive& archive);

 private:
  /// x becomes (x - center) * gain.
  struct Units {
    double center = 0;
    double gain = 0;
    ValueRange extent{};

    double winsorized(double value) const {
      return extent.is_outlier(value) ? std::clamp(value, extent.low, extent.high) : value;
    }
  };
  struct Number {
    Index entry = 0;
    bool learns_center = false;
    bool learns_scale = false;
    bool may_be_missing = false;
    Units used{};
    ValueSample seen{};

    bool is_missing(const Observation& context) const {
      return may_be_missing && context[entry + 1] != 0;
    }
    Units measure() const;
    bool differs(const Units& measured) const;
    void persist(Archive& archive);
  };

  const Observation& convert(const Observation& context) const;

  std::vector<Number> numbers_;
  mutable Observation converted_;
};

}  // namespace lapsrl
