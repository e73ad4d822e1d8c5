#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include <lapsrl/core/log_sobolev.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/core/numerics/quantiles.hpp>

namespace lapsrl::log_sobolev {
namespace {

using Components = std::span<const MixtureComponent>;

/// Where two components are equally high, and the width over which one takes over from the other.
/// The mixture is at its thinnest and its most curved there.
void add_crossings(const MixtureComponent& a, const MixtureComponent& b,
                   std::vector<double>& grid) {
  // In units of a's deviation from a's mean, the difference of log heights is p u^2 + q u + r.
  const double shift = (b.mean - a.mean) / a.std;
  const double ratio = square(a.std / b.std);
  const double p = (ratio - 1) / 2;
  const double q = -ratio * shift;
  const double r = ratio * shift * shift / 2 + std::log(a.weight * b.std / (b.weight * a.std));
  const double steepness = std::sqrt(q * q - 4 * p * r);
  const double half = -(q + std::copysign(steepness, q)) / 2;
  for (const double root : {half / p, r / half}) {
    for (int k = -40; k <= 40; ++k) {
      const double x = a.mean + a.std * (root + 0.1 * k / steepness);
      if (std::isfinite(x)) grid.push_back(x);
    }
  }
}

std::vector<double> grid_for(Components components) {
  if (components.empty()) throw InputError("a mixture needs a component");
  std::vector<double> grid;
  for (std::size_t i = 0; i < components.size(); ++i) {
    const MixtureComponent component = validated(components[i]);
    for (int k = -160; k <= 160; ++k) grid.push_back(component.mean + 0.05 * k * component.std);
    for (const MixtureComponent& other : components.first(i)) add_crossings(component, other, grid);
  }
  return grid;
}

/// The logarithm of a component's share of the density, less log(2 pi) / 2.
double log_height(const MixtureComponent& component, double x) {
  return std::log(component.weight / component.std) -
         0.5 * square((x - component.mean) / component.std);
}

double log_height(Components components, double x) {
  double sum = -infinity;
  for (const MixtureComponent& one : components) sum = log_add_exp(sum, log_height(one, x));
  return sum;
}

}  // namespace

double bakry_emery(double least_curvature) {
  if (!(least_curvature > 0)) throw OptionError("least_curvature", "must be positive");
  return least_curvature;
}

double holley_stroock(double alpha, double oscillation) {
  positive.check("alpha", alpha);
  non_negative.check("oscillation", oscillation);
  return alpha * std::exp(-oscillation);
}

double product(std::span<const double> alphas) {
  if (alphas.empty()) throw OptionError("alphas", "needs a factor");
  for (const double alpha : alphas) Range{0, infinity}.check("alphas", alpha);
  return std::ranges::min(alphas);
}

double lipschitz_image(double alpha, double lipschitz) {
  positive.check("alpha", alpha);
  positive.check("lipschitz", lipschitz);
  return alpha / square(lipschitz);
}

double mixture(Components components) {
  const std::vector<double> grid = grid_for(components);
  // Far out, the slope of the map tends to the widest component's deviation.
  double log_slope = std::log(std::ranges::max(components, {}, &MixtureComponent::std).std);
  for (const double x : grid) {
    double below = 0;
    double above = 0;
    for (const auto& [weight, mean, deviation] : components) {
      const double u = (x - mean) / (deviation * std::numbers::sqrt2);
      below += weight * std::erfc(-u);
      above += weight * std::erfc(u);
    }
    const double twice_tail = std::min({below, above, 1.0});
    if (twice_tail < 1e-300) continue;
    // The slope at the matching normal quantile z is phi(z) / density(x).
    const double log_phi = -square(detail::inverse_erfc(twice_tail));
    log_slope = std::max(log_slope, log_phi - log_height(components, x));
  }
  return std::exp(-2 * log_slope);
}

double mixture_smoothness(Components components) {
  double largest = 0;
  for (const double x : grid_for(components)) {
    // The second derivative is the components' mean precision less the variance of their slopes.
    const double total = log_height(components, x);
    double precision = 0;
    double slope = 0;
    double squared_slope = 0;
    for (const MixtureComponent& component : components) {
      const double share = std::exp(log_height(component, x) - total);
      const double own_slope = (x - component.mean) / square(component.std);
      precision += share / square(component.std);
      slope += share * own_slope;
      squared_slope += share * square(own_slope);
    }
    largest = std::max(largest, std::abs(precision - squared_slope + square(slope)));
  }
  return largest;
}

}  // namespace lapsrl::log_sobolev
