#pragma once

#include <cstdint>
#include <optional>

#include <lapsrl/samplers/detail/position.hpp>
#include <lapsrl/samplers/preconditioner.hpp>
#include <lapsrl/samplers/sampler.hpp>

namespace lapsrl::detail {

/// `auto` on a potential that says it is Gaussian, where one exponential step is an exact draw.
class GaussianChain {
 public:
  /// Returns false, leaving the position as it was, if the potential has no curvature or a step has
  /// shown that it is not that Gaussian.
  bool draw(const Target& target, double tolerance, Chain& chain, Rng& rng);
  /// For one parameter: the steps between two that have passed the test. So only about 2 log(n) of
  /// n draws need a gradient, and they are those furthest out.
  const std::optional<TestedGaussian>& tested() const { return tested_; }
  void persist(Archive& archive, Index dimension);

 private:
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
  std::optional<TestedGaussian> tested_;
};

}  // namespace lapsrl::detail
