#pragma once

#include <cstdint>
#include <optional>

#include <lapsrl/samplers/detail/position.hpp>
#include <lapsrl/samplers/preconditioner.hpp>

namespace lapsrl::detail {

/// `auto` on a potential that says it is Gaussian, where one exponential step is an exact draw.
class GaussianChain {
 public:
  /// Returns false, leaving `x` as it was, if the potential has no curvature or a step has shown
  /// that it is not that Gaussian.
  bool draw(const Target& target, double tolerance, Vector& x, Rng& rng);
  /// The same step with no gradient, for one parameter, if it ends between two steps that have
  /// passed the test on this revision. So only about 2 log(n) of n draws are tested, and those
  /// furthest out. Otherwise it returns false, and draw() must follow, which takes up the same
  /// noise.
  bool redraw(std::uint64_t revision, Vector& x, Rng& rng) {
    if (!tested_ || tested_->revision != revision) return false;
    const double noise = rng.normal();
    if (noise < tested_->lowest_noise || noise > tested_->highest_noise) {
      untested_noise_ = noise;
      return false;
    }
    x[0] = tested_->mean + tested_->deviation * noise;
    return true;
  }
  void persist(Archive& archive, Index dimension);

 private:
  struct Tested {
    std::uint64_t revision = 0;
    double mean = 0;
    double deviation = 0;
    double lowest_noise = 0;
    double highest_noise = 0;

    void persist(Archive& archive);
  };

  /// Enters the step that has just led to `x`.
  void note_test(double x);
  bool measure(const Potential& potential, const Vector& x);
  /// The squared length, in deviations, by which rounding can misplace the mean near `x`.
  double rounding_error(const Vector& x) const;

  std::optional<std::uint64_t> revision_;
  bool holds_ = false;
  Matrix matrix_;  ///< The Hessian, or its root.
  Preconditioner preconditioner_;
  Vector white_;
  Vector noise_;
  Position position_;
  std::optional<Tested> tested_;
  std::optional<double> untested_noise_;
};

}  // namespace lapsrl::detail
