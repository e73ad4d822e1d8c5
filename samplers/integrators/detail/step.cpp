#include <algorithm>
#include <array>

#include <lapsrl/core/math.hpp>
#include <lapsrl/samplers/integrators/detail/step.hpp>

namespace lapsrl::detail {

double take_step(LangevinUpdate update, Vector& x, const Vector& gradient,
                 const Preconditioner& preconditioner, Vector& move, Rng& rng) {
  if (!preconditioner.is_dense() && x.size() >= long_noise) {
    update.x = x.data();
    update.gradient = gradient.data();
    update.scales = preconditioner.scales().data();
    update.count = x.size();
    return apply_update(update, rng);
  }
  move.resize(x.size());
  preconditioner.whiten_gradient(gradient, move);
  double squares = 0;
  std::array<double, long_noise> draws{};
  for (Index i = 0; i < x.size(); ++i) {
    const Index place = i % long_noise;
    if (place == 0 && update.spread > 0) {
      rng.fill_normal(draws.data(), std::min(x.size() - i, long_noise));
    }
    squares += square(move[i]);
    const double before = (update.velocity ? update.velocity[i] : 0) - update.kick * move[i];
    const double after = update.momentum * before + update.spread * draws[place];
    if (update.velocity) update.velocity[i] = after;
    move[i] = update.pace * (before + after);
  }
  preconditioner.displace(move, x);
  return squares;
}

}  // namespace lapsrl::detail
