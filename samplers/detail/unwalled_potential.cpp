#include <algorithm>
#include <cmath>
#include <utility>

#include <lapsrl/samplers/detail/unwalled_potential.hpp>
#include <lapsrl/samplers/langevin.hpp>
#include <lapsrl/samplers/measure/curvature.hpp>
#include <lapsrl/samplers/measure/descent.hpp>
#include <lapsrl/samplers/measure/walls.hpp>

namespace lapsrl::detail {
namespace {

/// Walls are sought this far up the energy, which is 24 deviations of a Gaussian. It stays under
/// 700, where exponentials leave the doubles.
constexpr double sought_rise = 300;

/// Of several starts, as some may lie beyond a wall of finite height.
ChainState lowest_start(const Target& target, Rng& rng) {
  constexpr int candidates = 64;
  ChainState lowest = finite_start(target, rng);
  ChainState other = lowest;
  for (int k = 1; k < candidates; ++k) {
    draw_start(target.potential(), rng, other.x);
    target.evaluate(other);
    if (other.energy < lowest.energy) swap(lowest, other);
  }
  return lowest;
}

std::optional<double> next_wall(const Profile& energy, double origin, double guess, double level) {
  const std::optional<Crossing> crossing = find_crossing(energy, origin, guess, level);
  if (!crossing) return {};
  return find_wall(energy, origin + crossing->under, origin + crossing->over, level);
}

/// Two rays that between them go both ways along every axis. They spare most potentials a search
/// along each.
bool has_any_wall(const Target& target, const ChainState& start, const Vector& widths, Rng& rng) {
  const Vector direction = widths.cwiseProduct(random_signs(widths.size(), rng));
  const Profile energy = along(target, start.x, direction);
  const double level = start.energy + sought_rise * static_cast<double>(widths.size());
  return next_wall(energy, 0, 1, level) || next_wall(energy, 0, -1, level);
}

std::vector<Bounds> walls_round(const Target& target, const ChainState& start,
                                const Vector& widths) {
  std::vector<Bounds> walls;
  for (Index j = 0; j < widths.size(); ++j) {
    const auto wall = [&](double guess) {
      return next_wall(along_axis(target, start.x, j), start.x[j], guess,
                       start.energy + sought_rise);
    };
    walls.push_back({wall(-widths[j]).value_or(-infinity), wall(widths[j]).value_or(infinity)});
  }
  return walls;
}

Index count_walls(const std::vector<Bounds>& bounds) {
  Index count = 0;
  for (const auto [low, high] : bounds)
    count += (low > -infinity ? 1 : 0) + (high < infinity ? 1 : 0);
  return count;
}

}  // namespace

UnwalledPotential::UnwalledPotential(const Potential& inner, std::vector<Bounds> bounds,
                                     Vector inside)
    : inner_(&inner), map_(std::move(bounds)), inside_(std::move(inside)) {}

std::optional<UnwalledPotential> UnwalledPotential::of(const Potential& inner, Rng& rng) {
  SamplerReport cost;
  const Target target(inner, cost);
  if (target.size() == 0 || target.traits().rugged || target.traits().quadratic) return {};
  const ChainState start = lowest_start(target, rng);
  const Vector widths = prior_frame(inner, rng).scales();
  if (!has_any_wall(target, start, widths, rng)) return {};
  // From one point, a slanting wall looks like a bound too. To take it for one would lose mass.
  for (std::vector<Bounds> bounds = walls_round(target, start, widths); count_walls(bounds) > 0;) {
    UnwalledPotential unwalled(inner, bounds, start.x);
    bounds = unwalled.confirmed_bounds(rng);
    if (count_walls(bounds) == count_walls(unwalled.map_.bounds())) return unwalled;
  }
  return {};
}

std::vector<Bounds> UnwalledPotential::confirmed_bounds(Rng& rng) const {
  // An opening that none of so many draws can pass is beside about 1% of the mass, or less.
  constexpr int draws = 100;
  constexpr double tolerance = 0.1;
  SamplerReport cost;
  const Target target(*inner_, cost);
  const AutoSampler sampler;
  Chain chain{.position = map_.unbounded(inside_)};
  std::vector<Bounds> bounds = map_.bounds();
  for (int k = 0; k < draws; ++k) {
    sampler.draw(*this, tolerance, chain, rng);
    const ChainState draw = target.at(map_.bounded(chain.position));
    for (Index j = 0; j < dimension(); ++j) {
      for (double* wall : {&bounds[j].low, &bounds[j].high}) {
        if (std::isinf(*wall) || along_axis(target, draw.x, j)(*wall) > draw.energy + wall_height)
          continue;
        *wall = wall == &bounds[j].low ? -infinity : infinity;
      }
    }
  }
  return bounds;
}

double UnwalledPotential::prior_energy(const Vector& z, Vector& gradient) const {
  const auto prior = [&](const Vector& x, Vector& slopes) {
    return inner_->prior_energy(x, slopes);
  };
  return map_.pull_back(z, gradient, prior) + map_.jacobian_energy(z, gradient);
}

double UnwalledPotential::likelihood_energy(const Vector& z, const Batch& batch,
                                            Vector& gradient) const {
  return map_.pull_back(z, gradient, [&](const Vector& x, Vector& slopes) {
    return inner_->likelihood_energy(x, batch, slopes);
  });
}

double UnwalledPotential::weighted_energy(const Vector& z, const Batch& batch, double weight,
                                          Vector& gradient) const {
  const auto both = [&](const Vector& x, Vector& slopes) {
    return inner_->weighted_energy(x, batch, weight, slopes);
  };
  gradient.setZero();
  return map_.pull_back(z, gradient, both) + map_.jacobian_energy(z, gradient);
}

Vector UnwalledPotential::nearby(Vector x) const {
  for (Index j = 0; j < x.size(); ++j) {
    if (!map_.bounds()[j].contains(x[j])) x[j] = inside_[j];
  }
  return map_.unbounded(x);
}

void UnwalledPotential::draw_prior(Rng& rng, Vector& z) const {
  inner_->draw_prior(rng, z);
  z = nearby(z);
}

bool UnwalledPotential::starting_point(Rng& rng, Vector& z) const {
  draw_start(*inner_, rng, z);
  z = nearby(z);
  return true;
}

PotentialTraits UnwalledPotential::traits() const {
  PotentialTraits traits = inner_->traits();
  traits.log_concave = false;  // The map does not keep it.
  return traits;
}

}  // namespace lapsrl::detail
