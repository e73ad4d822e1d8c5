#include <algorithm>
#include <cmath>
#include <numbers>

#include <lapsrl/samplers/measure/barriers.hpp>

namespace lapsrl::detail {
namespace {

/// The rate at which overdamped dynamics, preconditioned for `home`, evens out the mass of two
/// modes: Kramers' formula along the line between them.
double crossing_rate(const Target& target, const Mode& home, const Mode& other) {
  constexpr int points = 16;
  const Vector path = other.location() - home.location();
  Vector white(path.size());
  home.preconditioner().whiten(path, white);
  double resistance = 0;
  for (int k = 0; k < points; ++k) {
    const ChainState state = target.at(home.location() + (k + 0.5) / points * path);
    resistance += std::exp(state.energy - home.energy()) * white.norm() / points;
  }
  const double both_ways = 1 + std::exp(home.log_mass() - other.log_mass());
  return both_ways / (std::sqrt(2 * std::numbers::pi) * resistance);
}

}  // namespace

double slowest_crossing(const Target& target, const Landscape& landscape, const Mode& home) {
  double slowest = infinity;
  for (std::size_t k = 0; k < landscape.weighty(); ++k) {
    const Mode& other = landscape.modes()[k];
    if (&other != &home) slowest = std::min(slowest, crossing_rate(target, home, other));
  }
  return slowest;
}

double narrowing(const Landscape& landscape, const Mode& home) {
  double least = 0;
  for (const Mode& mode : std::span(landscape.modes()).first(landscape.weighty())) {
    least = std::min(
        least, mode.preconditioner().log_determinant() - home.preconditioner().log_determinant());
  }
  return least == 0 ? 1 : std::exp(2 * least / static_cast<double>(home.location().size()));
}

Diffusion slowest_diffusion(const Target& target, const Landscape& landscape) {
  const Mode& main = landscape.modes()[0];
  const double crossing = slowest_crossing(target, landscape, main);
  Diffusion found{.trapped = is_trapped(main, crossing)};
  if (!found.trapped) found.rate = crossing * narrowing(landscape, main);
  if (!main.preconditioner().is_dense() && main.location().size() > 1)
    found.rate = std::min(found.rate, main.flattest());
  return found;
}

}  // namespace lapsrl::detail
