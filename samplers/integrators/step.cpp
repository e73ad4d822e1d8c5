#include <algorithm>

#include <lapsrl/samplers/integrators/step.hpp>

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
  using Piece = Eigen::Matrix<double, Eigen::Dynamic, 1, Eigen::ColMajor, long_noise, 1>;
  move.resize(x.size());
  preconditioner.whiten_gradient(gradient, move);
  const double squares = move.squaredNorm();
  move *= -update.kick;
  if (update.velocity != nullptr) move += Eigen::Map<Vector>(update.velocity, x.size());
  for (Index first = 0; first < x.size(); first += long_noise) {
    auto before = move.segment(first, std::min(x.size() - first, long_noise));
    Piece after(before.size());
    if (update.spread > 0) {
      rng.fill_normal(after);
    } else {
      after.setZero();
    }
    after = update.momentum * before + update.spread * after;
    if (update.velocity != nullptr) std::ranges::copy(after, update.velocity + first);
    before = update.pace * (before + after);
  }
  preconditioner.displace(move, x);
  return squares;
}

}  // namespace lapsrl::detail
