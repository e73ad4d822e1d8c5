#include <cmath>
#include <numbers>

#include <lapsrl/core/math.hpp>
#include <lapsrl/core/positive_priors.hpp>
#include <lapsrl/core/priors.hpp>

namespace lapsrl {

Energy Gamma::energy(double value) const {
  const auto [shape, rate] = options();
  if (shape == 1) return {rate * value, rate};
  return {rate * value + (1 - shape) * std::log(value), rate + (1 - shape) / value};
}

double Gamma::draw(Rng& rng) const { return std::exp(draw_unconstrained(rng)); }

double Gamma::scale() const { return std::sqrt(options().shape) / options().rate; }

Energy Gamma::unconstrained_energy(double z) const {
  const double growth = options().rate * std::exp(z);
  return {growth - options().shape * z, growth - options().shape};
}

double Gamma::draw_unconstrained(Rng& rng) const {
  return rng.log_gamma(options().shape) - std::log(options().rate);
}

Energy LogNormal::energy(double value) const {
  const double z = std::log(value);
  const Energy inner = unconstrained_energy(z);
  return {inner.value + z, (inner.slope + 1) / value};
}

double LogNormal::draw(Rng& rng) const { return std::exp(draw_unconstrained(rng)); }

double LogNormal::mean() const {
  return std::exp(options().log_mean + square(options().log_std) / 2);
}

double LogNormal::scale() const {
  return mean() * std::sqrt(std::expm1(square(options().log_std)));
}

Energy LogNormal::unconstrained_energy(double z) const {
  const double distance = (z - options().log_mean) / options().log_std;
  return {square(distance) / 2, distance / options().log_std};
}

double LogNormal::draw_unconstrained(Rng& rng) const {
  return options().log_mean + options().log_std * rng.normal();
}

std::optional<double> LogNormal::smoothness() const { return 1 / square(options().log_std); }

Energy HalfNormal::energy(double value) const {
  const double distance = value / options().scale;
  return {square(distance) / 2, distance / options().scale};
}

double HalfNormal::draw(Rng& rng) const { return options().scale * std::abs(rng.normal()); }

double HalfNormal::mean() const { return options().scale * std::sqrt(2 * std::numbers::inv_pi); }

double HalfNormal::scale() const {
  return options().scale * std::sqrt(1 - 2 * std::numbers::inv_pi);
}

Energy HalfStudentT::energy(double value) const {
  return StudentT({.dof = options().dof, .scale = options().scale}).energy(value);
}

double HalfStudentT::draw(Rng& rng) const {
  return std::abs(StudentT({.dof = options().dof, .scale = options().scale}).draw(rng));
}

double HalfStudentT::mean() const {
  const auto [dof, scale] = options();
  if (dof <= 1) return scale;
  const double ratio = std::exp(log_gamma((dof + 1) / 2) - log_gamma(dof / 2));
  return 2 * scale * std::sqrt(dof) * std::numbers::inv_sqrtpi * ratio / (dof - 1);
}

Energy HalfStudentT::unconstrained_energy(double z) const {
  const double dof = options().dof;
  const auto [tail, slope] = softplus_and_sigmoid(2 * z - log_spread_);
  return {(dof + 1) / 2 * tail - z, (dof + 1) * slope - 1};
}

}  // namespace lapsrl
