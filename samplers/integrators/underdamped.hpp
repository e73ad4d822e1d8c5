#pragma once

#include <cmath>

#include <lapsrl/samplers/preconditioner.hpp>
#include <lapsrl/samplers/target.hpp>

namespace lapsrl {

/// The BAOAB splitting of underdamped dynamics (Leimkuhler and Matthews, 2013), with the two half
/// kicks of neighbouring steps joined. Its time step is sqrt(2 h). On a Gaussian the position has
/// no bias at any stable step.
class UnderdampedIntegrator {
 public:
  explicit UnderdampedIntegrator(double temperature = 1) : spread_(std::sqrt(temperature)) {}

  /// Draws a new velocity, of which each step will keep the share `momentum`.
  void restart(Index dimension, double momentum, Rng& rng);
  /// Takes a step along `gradient`, which is g, and returns |S' g|^2.
  double advance(Vector& x, const Vector& gradient, const Preconditioner& preconditioner,
                 double step, Rng& rng);

 private:
  double spread_;
  Vector velocity_;
  Vector move_;
  double momentum_ = 0;
  double kick_ = 0;
};

}  // namespace lapsrl
