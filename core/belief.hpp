#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include <lapsrl/core/error.hpp>
#include <lapsrl/core/linalg.hpp>
#include <lapsrl/core/random.hpp>

namespace lapsrl {

/// The posterior of one arm's value, in closed form.
class Belief {
 public:
  static Belief normal(double mean, double variance) {
    if (!std::isfinite(mean + variance))
      throw NumericalError("the value of an action is not finite");
    Belief belief;
    belief.mean_ = mean;
    // Any narrower, and a step of the quadrature would be lost to rounding.
    belief.deviation_ = std::max({std::sqrt(variance), 1e-14 * std::abs(mean), 1e-150});
    return belief;
  }
  static Belief beta(double alpha, double beta);

  double mean() const { return mean_; }
  double deviation() const { return deviation_; }
  /// The value lies beyond one of these with a chance of about 1e-6, or for a skewed Beta 1e-4.
  double low() const { return mean_ - 5 * deviation_; }
  double high() const { return mean_ + (alpha_ > 0 ? 9 : 5) * deviation_; }

  /// The value that lies `z` deviations above the mean. For a Beta those are the deviations that it
  /// would have at that value, as in Wilson's interval, so that its skew is allowed for.
  double above(double z) const { return alpha_ > 0 ? wilson_bound(z) : mean_ + z * deviation_; }

  double cdf(double value) const;
  /// The ends of its central 95% interval.
  std::pair<double, double> interval() const;
  double draw(Rng& rng) const;
  /// Independent draws. For a Beta they are several times faster, and another sequence.
  void fill(Rng& rng, std::span<double> draws) const;

 private:
  double wilson_bound(double z) const;

  double mean_ = 0;
  double deviation_ = 1;
  double alpha_ = 0;  ///< 0 if it is normal.
  double beta_ = 0;
};

/// Overwrites `chances` with that of each of these independent values to be the largest, by
/// quadrature. They sum to 1. A chance of 0.02 is right within 5%, and one of 0.0002 within 15%.
/// Requires a belief.
void fill_chances_of_best(std::span<const Belief> beliefs, Vector& chances);

}  // namespace lapsrl
