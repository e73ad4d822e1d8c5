#pragma once

// One step of each discretisation of Langevin dynamics. In their equations, g is the gradient of U
// or an estimate of it (estimators.hpp), S is the preconditioner, w ~ N(0, I), and h is `step`.
//
// With 64 parameters or more under a diagonal S, an unadjusted step is one vector kernel, whose w
// has single precision. All else is in double precision.

#include <cmath>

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

/// An overdamped step as a Metropolis-Hastings proposal, which leaves the target exactly invariant.
class MetropolisIntegrator {
 public:
  enum class Proposal {
    /// The Euler-Maruyama step, as in MALA.
    euler,
    /// The same with noise of variance h (2 - h), for h up to 1. This solves the dynamics exactly
    /// on N(0, S S'), so it is rejected only for the target's difference from that Gaussian.
    exponential,
  };

  explicit MetropolisIntegrator(Proposal proposal) : proposal_(proposal) {}

  /// Proposes a step, and returns whether the Metropolis rule took it.
  bool step(const Target& target, ChainState& state, const Preconditioner& preconditioner,
            double step, Rng& rng);

 private:
  /// Sets the candidate, and returns the logarithm of its Metropolis-Hastings ratio.
  double propose(const Target& target, const ChainState& state,
                 const Preconditioner& preconditioner, double step, Rng& rng);

  Proposal proposal_;
  ChainState candidate_;
  Vector white_;
  Vector move_;
};

/// The Metropolis rule. A ratio that is NaN rejects.
inline bool metropolis_accepts(double log_ratio, Rng& rng) {
  return log_ratio >= 0 || rng.uniform() < std::exp(log_ratio);
}

}  // namespace lapsrl
