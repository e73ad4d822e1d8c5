#include <cmath>
#include <utility>

#include <lapsrl/samplers/guards/unwalled_potential.hpp>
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

/// Two rays that between them go both ways along every axis. They spare most potentials a search
/// along each.
bool has_any_wall(const Target& target, const ChainState& start, const Vector& widths, Rng& rng) {
  const Vector direction = widths.cwiseProduct(random_signs(widths.size(), rng));
  const Profile energy = along(target, start.x, direction);
  const double level = start.energy + sought_rise * static_cast<double>(widths.size());
  return find_wall(energy, 0, 1, level) || find_wall(energy, 0, -1, level);
}

/// Opens the bounds that a point, which is within the support, could step over.
void open_passable(const Target& target, const ChainState& point, std::vector<Bounds>& bounds) {
  for (Index j = 0; j < point.x.size(); ++j) {
    const auto is_passable = [&](double wall) {
      return std::isfinite(wall) &&
             along_axis(target, point.x, j)(wall) <= point.energy + wall_height;
    };
    if (is_passable(bounds[j].low)) bounds[j].low = -infinity;
    if (is_passable(bounds[j].high)) bounds[j].high = infinity;
  }
}

/// The walls along the axes through `start`, less those that some other starts could step over.
std::vector<Bounds> likely_bounds(const Target& target, const ChainState& start,
                                  const Vector& widths, Rng& rng) {
  constexpr int other_starts = 16;
  const double level = start.energy + sought_rise;
  std::vector<Bounds> bounds;
  for (Index j = 0; j < widths.size(); ++j) {
    const auto wall = [&](double guess) {
      return find_wall(along_axis(target, start.x, j), start.x[j], guess, level);
    };
    bounds.push_back({wall(-widths[j]).value_or(-infinity), wall(widths[j]).value_or(infinity)});
  }
  ChainState other = start;
  for (int k = 0; k < other_starts; ++k) {
    draw_start(target.potential(), rng, other.x);
    target.evaluate(other);
    if (other.energy <= level) open_passable(target, other, bounds);
  }
  return bounds;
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
  std::vector<Bounds> bounds = likely_bounds(target, start, widths, rng);
  while (count_walls(bounds) > 0) {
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
    open_passable(target, target.at(map_.bounded(chain.position)), bounds);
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
  traits.log_concave = traits.unimodal = false;  // The map keeps neither.
  return traits;
}

}  // namespace lapsrl::detail
