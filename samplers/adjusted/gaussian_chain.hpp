#pragma once

#include <cstdint>
#include <optional>

#include <lapsrl/samplers/chains/position.hpp>
#include <lapsrl/samplers/preconditioner.hpp>
#include <lapsrl/samplers/subsampling/subsampled_chain.hpp>

namespace lapsrl::detail {

/// `auto` on a potential that says it is Gaussian, where one exponential step is an exact draw.
/// Where that proves false, the general chain draws instead.
class GaussianChain {
 public:
  static constexpr std::string_view name = "gaussian";

  static bool suits(const Target& target, const LangevinOptions& options);
  void draw(const Langevin& sampler, const Target& target, double tolerance, Chain& chain,
            Rng& rng);
  void persist(Archive& archive, const Langevin& sampler, Index dimension);
  /// It is kept for one parameter.
  TestedGaussian& tested() { return tested_; }

 private:
  /// Returns false, leaving `x` as it was, if the potential has no curvature or a step has shown
  /// that it is not that Gaussian.
  bool step(const Target& target, double tolerance, Vector& x, Rng& rng);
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
  TestedGaussian tested_;
  std::optional<SubsampledChain> general_;
};

}  // namespace lapsrl::detail
