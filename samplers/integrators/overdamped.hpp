#pragma once

#include <lapsrl/samplers/preconditioner.hpp>
#include <lapsrl/samplers/target.hpp>

namespace lapsrl {

/// x <- x - step_size gradient + sqrt(2 step_size temperature) w.
void overdamped_step(Vector& x, const Vector& gradient, double step_size, double temperature,
                     Rng& rng);

/// The Euler-Maruyama step of overdamped dynamics. On a Gaussian of curvature 1 it settles at a
/// variance of 1 / (1 - h / 2).
class OverdampedIntegrator {
 public:
  /// The temperature multiplies the variance of the noise.
  explicit OverdampedIntegrator(double temperature = 1) : temperature_(temperature) {}

  /// Takes a step along `gradient`, which is g, and returns |S' g|^2.
  double advance(Vector& x, const Vector& gradient, const Preconditioner& preconditioner,
                 double step, Rng& rng);

 private:
  double temperature_;
  Vector move_;
};

}  // namespace lapsrl
