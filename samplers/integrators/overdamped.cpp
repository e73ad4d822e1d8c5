// The update of ULA, SGLD, SVRG-LD and SARAH-LD, which differ only in their estimate g:
//
//   x <- x - h S S' g + sqrt(2 h) S w.
//
// With S = I, h = eta / gamma and g = gamma v, it is that of Kinoshita and Suzuki (2022):
//
//   x <- x - eta v + sqrt(2 eta / gamma) w.

#include <cmath>

#include <lapsrl/samplers/integrators.hpp>
#include <lapsrl/samplers/integrators/step.hpp>

namespace lapsrl {

void overdamped_step(Vector& x, const Vector& gradient, double step_size, double temperature,
                     Rng& rng) {
  const double spread = std::sqrt(2 * step_size * temperature);
  for (Index i = 0; i < x.size(); ++i) x[i] += spread * rng.normal() - step_size * gradient[i];
}

double OverdampedIntegrator::advance(Vector& x, const Vector& gradient,
                                     const Preconditioner& preconditioner, double step, Rng& rng) {
  return detail::take_step({.kick = step, .spread = std::sqrt(2 * step * temperature_), .pace = 1},
                           x, gradient, preconditioner, move_, rng);
}

}  // namespace lapsrl
