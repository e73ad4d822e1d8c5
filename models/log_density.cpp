#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/models/log_density.hpp>
#include <lapsrl/samplers/measure/walls.hpp>

namespace lapsrl {
namespace {

/// Starts are within this rise of the energy along each axis: two deviations of a Gaussian.
constexpr double start_rise = 2;

std::vector<Bounds> checked_bounds(std::vector<Bounds> bounds, const Vector& start) {
  if (bounds.empty()) bounds.resize(start.size());
  if (std::ssize(bounds) != start.size()) {
    throw InputError(fmt::format("bounds: there are {}, but the start has {} parameters",
                                 bounds.size(), start.size()));
  }
  for (Index j = 0; j < start.size(); ++j) {
    if (!std::isfinite(start[j]) || bounds[j].contains(start[j])) continue;
    throw InputError(
        fmt::format("parameter {} starts at {}, which is not strictly between its bounds {} and {}",
                    j, start[j], bounds[j].low, bounds[j].high));
  }
  return bounds;
}

/// The bounds to map away. A map would lose the digits of a density that has fallen off a millionth
/// of the way to its bound, so such a bound stays a wall.
std::vector<Bounds> near_bounds(std::vector<Bounds> bounds, const Vector& start,
                                const LogDensity::Function& function) {
  constexpr double share = 1e-6;
  constexpr double fall = 20;
  if (!function || !start.allFinite() || std::ranges::all_of(bounds, &Bounds::is_open))
    return bounds;
  const auto value_at = [&](const Vector& x) {
    Vector gradient = Vector::Zero(x.size());
    return function(x, gradient);
  };
  const double level = value_at(start) - fall;
  for (Index j = 0; j < start.size(); ++j) {
    for (double* bound : {&bounds[j].low, &bounds[j].high}) {
      if (std::isinf(*bound)) continue;
      Vector x = start;
      x[j] += share * *bound - share * start[j];
      if (!(value_at(x) > level)) *bound = *bound < start[j] ? -infinity : infinity;
    }
  }
  return bounds;
}

}  // namespace

LogDensity::LogDensity(Function function, const Vector& start, PotentialTraits traits,
                       std::vector<Bounds> bounds)
    : function_(std::move(function)),
      stated_(checked_bounds(std::move(bounds), start)),
      map_(near_bounds(stated_.bounds(), start, function_)),
      start_(map_.unbounded(start)),
      traits_(traits) {
  if (!function_ || start_.size() == 0)
    throw InputError("a log density needs a function and a start");
  if (!std::ranges::all_of(map_.bounds(), &Bounds::is_open))
    traits_.log_concave = traits_.quadratic = traits_.unimodal = false;  // The map keeps none.
  start_energy_ = start_.allFinite() ? energy_at(start_) : infinity;
  if (start_energy_ == infinity)
    throw InputError("the start, or the log density or its gradient there, is NaN or infinite");
  measure_starts();
}

double LogDensity::likelihood_energy(const Vector& z, const Batch& /*batch*/,
                                     Vector& gradient) const {
  return map_.pull_back(z, gradient, [&](const Vector& x, Vector& slopes) {
    if (!stated_.contains(x)) return infinity;
    const double value = function_(x, slopes);
    if (slopes.size() != x.size()) {
      throw InputError(fmt::format("the log density of {} parameters gave a gradient of length {}",
                                   x.size(), slopes.size()));
    }
    slopes = -slopes;
    return -value;
  });
}

void LogDensity::constrain(const Vector& z, std::span<double> parameters) const {
  std::ranges::copy(map_.bounded(z), parameters.begin());
}

double LogDensity::energy_at(const Vector& z) const {
  SamplerReport cost;
  return Target(*this, cost).at(z).energy;
}

void LogDensity::measure_starts() {
  SamplerReport cost;
  const Target target(*this, cost);
  below_.resize(dimension());
  above_.resize(dimension());
  bool falls = false;
  double guess = 1;  // It sets only how long the search takes.
  for (Index j = 0; j < dimension(); ++j) {
    const auto reach = [&](double sign) {
      const auto crossing = detail::find_crossing(detail::along_axis(target, start_, j), start_[j],
                                                  sign * guess, start_energy_ + start_rise);
      if (!crossing) return guess;
      falls = true;
      return crossing->under == 0 ? 0 : guess = std::abs(crossing->under);
    };
    below_[j] = reach(-1);
    above_[j] = reach(1);
  }
  if (falls) return;
  throw InputError(
      fmt::format("the log density is {:g} at the start and falls along no axis, so it "
                  "is improper, or the start is outside its support",
                  0 - start_energy_));
}

// Nearer to the start where moves along several axes together leave the support.
bool LogDensity::starting_point(Rng& rng, Vector& z) const {
  constexpr int most_halvings = 64;
  const double highest =
      start_energy_ + start_rise * static_cast<double>(z.size()) + detail::wall_height;
  for (int k = 0; k < most_halvings; ++k) {
    for (Index j = 0; j < z.size(); ++j)
      z[j] = start_[j] + std::ldexp(rng.uniform(-below_[j], above_[j]), -k);
    if (energy_at(z) <= highest) return true;
  }
  z = start_;
  return true;
}

}  // namespace lapsrl
