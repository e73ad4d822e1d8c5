#pragma once

#include <cstdint>

#include <lapsrl/samplers/preconditioner.hpp>
#include <lapsrl/samplers/target.hpp>

namespace lapsrl::detail {

/// Laplace's approximation to any posterior, kept up as the data changes: a Gaussian at the mode,
/// with the curvature there. A little new data moves it by a Newton step.
class Laplace {
 public:
  /// Overwrites `x`. Throws NumericalError if it finds no point of finite energy.
  void draw(const Target& target, double spread, Vector& x, Rng& rng);
  void persist(Archive& archive, Index dimension);

 private:
  /// Descends from the last mode, or also from new starts, and measures the curvature.
  void measure(const Target& target, Rng& rng);
  /// Returns false if the step was too long for the old curvature to hold.
  bool take_newton_step(const Target& target);

  Vector mode_;
  Preconditioner frame_;
  Index parametrization_ = 0;
  Index size_ = 0;
  std::uint64_t revision_ = 0;
  // The revisions at the last measurement, and at the last search from new starts.
  std::uint64_t measured_ = 0;
  std::uint64_t searched_ = 0;
  Vector gradient_;
  Vector white_;
};

}  // namespace lapsrl::detail
