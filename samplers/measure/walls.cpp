#include <cmath>

#include <lapsrl/samplers/measure/mode.hpp>
#include <lapsrl/samplers/measure/walls.hpp>

namespace lapsrl::detail {

Profile along_axis(const Target& target, const Vector& x, Index axis) {
  return [&target, &x, axis](double position) {
    Vector moved = x;
    moved[axis] = position;
    return target.at(std::move(moved)).energy;
  };
}

Profile along(const Target& target, const Vector& x, const Vector& direction) {
  return [&target, &x, &direction](double position) {
    return target.at(x + position * direction).energy;
  };
}

std::optional<Crossing> find_crossing(const Profile& energy, double origin, double guess,
                                      double level, double farthest) {
  constexpr double factor = 4;
  constexpr double nearest = 1e-60;  // Of the guess. Any nearer crossing is at the origin.
  const auto is_over = [&](double offset) { return energy(origin + offset) > level; };
  if (!is_over(guess)) {
    for (double under = guess; under / guess < farthest; under *= factor) {
      if (is_over(factor * under)) return Crossing{under, factor * under};
    }
    return {};
  }
  for (double over = guess;; over /= factor) {
    const double under = over / factor;
    if (under / guess < nearest || origin + under == origin) return Crossing{0, over};
    if (!is_over(under)) return Crossing{under, over};
  }
}

std::optional<double> find_wall(const Profile& energy, double origin, double guess, double level) {
  constexpr int most_halvings = 64;  // More bring no two doubles of like size nearer.
  // A rise within a millionth of the distance is a wall to any chain, even if it is continuous.
  constexpr int telling_halvings = 20;
  // Far up a slope, as many halvings still leave this share of the energy between the two ends.
  constexpr double steep_share = 1e-3;
  const double top = level + wall_height + steep_share * std::abs(level);
  const std::optional<Crossing> crossing = find_crossing(energy, origin, guess, level);
  if (!crossing) return {};
  double inside = origin + crossing->under;
  double outside = origin + crossing->over;
  for (int k = 0; k < most_halvings; ++k) {
    // Most walls are at 0, which halving would not reach.
    const double middle = inside * outside < 0 ? 0 : (inside + outside) / 2;
    if (middle == inside || middle == outside) break;
    const double height = energy(middle);
    const bool is_over = height > level;
    if (is_over && height < top && k < telling_halvings) return {};
    (is_over ? outside : inside) = middle;
  }
  return outside;
}

double wall_share(const Target& target, const ChainState& state, const Preconditioner& frame,
                  double radius) {
  constexpr int lines = 4;
  const double level = state.energy + Mode::typical_rise(state.x.size());
  Rng rng(0);
  double share = 0;
  Vector z(state.x.size());
  Vector direction;
  const Profile energy = along(target, state.x, direction);
  const auto meets_wall = [&](double end) {
    return energy(end) > level + wall_height && find_wall(energy, 0, end, level);
  };
  for (int k = 0; k < lines; ++k) {
    rng.fill_normal(z);
    z *= std::sqrt(static_cast<double>(z.size())) / z.norm();
    frame.displace(z, direction.setZero(z.size()));
    if (meets_wall(radius) || meets_wall(-radius)) share += 1.0 / lines;
  }
  return share;
}

}  // namespace lapsrl::detail
