// BAOAB with the time step t = sqrt(2 h), a whitened velocity u and the momentum c:
//
//   B  u <- u - (t / 2) S' g
//   A  x <- x + (t / 2) S u
//   O  u <- c u + sqrt(1 - c^2) w
//   A  x <- x + (t / 2) S u
//   B  u <- u - (t / 2) S' g, with g at the new x

#include <cmath>
#include <utility>

#include <lapsrl/samplers/integrators.hpp>
#include <lapsrl/samplers/integrators/step.hpp>

namespace lapsrl {

void UnderdampedIntegrator::restart(Index dimension, double momentum, Rng& rng) {
  velocity_.resize(dimension);
  rng.fill_normal(velocity_);
  velocity_ *= spread_;
  momentum_ = momentum;
  kick_ = 0;
}

double UnderdampedIntegrator::advance(Vector& x, const Vector& gradient,
                                      const Preconditioner& preconditioner, double step, Rng& rng) {
  const double half = std::sqrt(step / 2);
  // The last step's closing half kick, and this step's opening one.
  const double kick = std::exchange(kick_, half) + half;
  return detail::take_step({.velocity = velocity_.data(),
                            .kick = kick,
                            .momentum = momentum_,
                            .spread = spread_ * std::sqrt(1 - square(momentum_)),
                            .pace = half},
                           x, gradient, preconditioner, move_, rng);
}

}  // namespace lapsrl
