#include <cmath>
#include <utility>

#include <lapsrl/core/log_sobolev.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/core/priors.hpp>

namespace lapsrl {

Gaussian::Gaussian(const Options& options)
    : self_{1, validated(options).mean, options.std}, precision_(1 / square(options.std)) {}

Energy Beta::energy(double value) const {
  const auto [alpha, beta] = options();
  return {(1 - alpha) * std::log(value) + (1 - beta) * std::log1p(-value),
          (1 - alpha) / value - (1 - beta) / (1 - value)};
}

double Beta::draw(Rng& rng) const { return sigmoid(draw_unconstrained(rng)); }

Energy Beta::unconstrained_energy(double z) const {
  return detail::logit_energy(options().alpha, options().beta, z);
}

double Beta::draw_unconstrained(Rng& rng) const {
  const double successes = rng.log_gamma(options().alpha);
  return successes - rng.log_gamma(options().beta);
}

Energy detail::logit_energy(double successes, double failures, double z) {
  const double tail = std::exp(-std::abs(z));
  const double total = successes + failures;
  const double against = z > 0 ? failures : successes;
  const double outward = against - total * tail / (1 + tail);
  return {against * std::abs(z) + total * std::log1p(tail), z > 0 ? outward : -outward};
}

Mixture::Mixture(Options options)
    : options_(validated(std::move(options))), components_(options_.components) {
  if (components_.empty() || components_.size() > 100) {
    throw OptionError("components", "needs from 1 to 100 entries of {weight, mean, std}");
  }
  double total = 0;
  for (const MixtureComponent& component : components_) total += component.weight;
  for (MixtureComponent& component : components_) {
    component.weight /= total;
    weights_.push_back(component.weight);
    log_heights_.push_back(std::log(component.weight / component.std));
  }
}

Energy Mixture::energy(double value) const {
  // A running log-sum-exp: `mass` and `pull` are relative to the highest component so far.
  double highest = -infinity;
  double mass = 0;
  double pull = 0;
  for (std::size_t k = 0; k < components_.size(); ++k) {
    const double z = (value - components_[k].mean) / components_[k].std;
    const double height = log_heights_[k] - 0.5 * z * z;
    double share = 1;
    if (height > highest) {
      const double shrink = k == 0 ? 0 : std::exp(highest - height);
      mass *= shrink;
      pull *= shrink;
      highest = height;
    } else {
      share = std::exp(height - highest);
    }
    mass += share;
    pull += share * z / components_[k].std;
  }
  return {-highest - std::log(mass), pull / mass};
}

double Mixture::draw(Rng& rng) const {
  const MixtureComponent& component = components_[rng.categorical(weights_)];
  return component.mean + component.std * rng.normal();
}

double Mixture::mean() const {
  double sum = 0;
  for (const MixtureComponent& component : components_) sum += component.weight * component.mean;
  return sum;
}

double Mixture::scale() const {
  const double center = mean();
  double variance = 0;
  for (const MixtureComponent& component : components_) {
    variance += component.weight * (square(component.std) + square(component.mean - center));
  }
  return std::sqrt(variance);
}

std::optional<double> Mixture::smoothness() const {
  return log_sobolev::mixture_smoothness(components_);
}

std::optional<double> Mixture::log_sobolev() const { return log_sobolev::mixture(components_); }

Energy StudentT::energy(double value) const {
  const auto [dof, center, scale] = options();
  const double z = (value - center) / scale;
  return {0.5 * (dof + 1) * std::log1p(z * z / dof), (dof + 1) * z / ((dof + z * z) * scale)};
}

double StudentT::draw(Rng& rng) const {
  const auto [dof, center, scale] = options();
  const double spread = std::sqrt(dof / 2) * std::exp(-0.5 * rng.log_gamma(dof / 2));
  return center + scale * spread * rng.normal();
}

double StudentT::scale() const {
  return options().scale * (options().dof > 2 ? std::sqrt(options().dof / (options().dof - 2)) : 1);
}

std::optional<double> StudentT::smoothness() const {
  return (options().dof + 1) / (options().dof * square(options().scale));
}

}  // namespace lapsrl
