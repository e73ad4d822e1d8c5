#pragma once

// Posteriors with a known answer, and measures of how far draws are from it. Shared by the tests
// and the benchmarks, so that trying a new sampler on all of them takes a few lines.

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include <lapsrl/core/numerics/dense.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/models/linear_potential.hpp>
#include <lapsrl/samplers/langevin.hpp>
#include <lapsrl/samplers/nuts.hpp>
#include <lapsrl/samplers/posterior_sampler.hpp>
#include <lapsrl/samplers/preconditioner.hpp>

namespace lapsrl::testing {

/// The Langevin family, which has all three schedules, and then every sampler that tunes itself.
inline const std::vector<std::string> sampler_names = {"auto",     "ula",  "sgld",       "svrg_ld",
                                                       "sarah_ld", "mala", "underdamped"};
inline const std::vector<std::string> adaptive_names = [] {
  std::vector<std::string> names = sampler_names;
  names.emplace_back("nuts");
  return names;
}();

inline Owned<Sampler> make_sampler(const std::string& name, const LangevinOptions& options = {}) {
  if (name == "auto") return AutoSampler(options);
  if (name == "nuts") return Nuts({options.preconditioner, options.max_steps.value_or(1000)});
  if (name == "ula") return Ula(options);
  if (name == "sgld") return Sgld(options);
  if (name == "svrg_ld") return SvrgLd(options);
  if (name == "sarah_ld") return SarahLd(options);
  if (name == "mala") return Mala(options);
  return Underdamped(options);
}

struct Draws {
  Matrix values;  ///< A column per draw.
  SamplerReport report;
};

inline Draws draw(const Potential& potential, Owned<Sampler> sampler, Index count,
                  double tolerance = 0.01, Init init = Init::cold, std::uint64_t seed = 1) {
  PosteriorSampler chains(std::move(sampler), init);
  Rng rng(seed);
  Draws draws{.values = Matrix(potential.dimension(), count)};
  Vector parameters;
  for (Index k = 0; k < count; ++k) {
    draws.report += chains.draw(potential, tolerance, rng, parameters);
    draws.values.col(k) = parameters;
  }
  return draws;
}

/// Another potential's values and gradients, and nothing else: no curvature and no constants, and
/// only the given traits. It sums over observations even where the other would not.
class Opaque final : public Potential {
 public:
  explicit Opaque(const Potential& inner, PotentialTraits traits = {})
      : inner_(inner), traits_(traits), all_(inner.size()) {
    for (Index i = 0; i < inner.size(); ++i) all_[i] = i;
  }

  Index dimension() const override { return inner_.dimension(); }
  Index size() const override { return inner_.size(); }
  double prior_energy(const Vector& x, Vector& gradient) const override {
    return inner_.prior_energy(x, gradient);
  }
  double likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const override {
    const bool whole = batch.is_all() && !traits_.sufficient_statistics;
    return inner_.likelihood_energy(x, whole ? Batch(all_) : batch, gradient);
  }
  void draw_prior(Rng& rng, Vector& x) const override { inner_.draw_prior(rng, x); }
  PotentialTraits traits() const override { return traits_; }

 private:
  const Potential& inner_;
  PotentialTraits traits_;
  std::vector<Index> all_;
};

/// One observation whose energy is any function, which adds its gradient to the second argument.
class Custom final : public IidPriorPotential {
 public:
  using Function = std::function<double(const Vector&, Vector&)>;
  Custom(Index dimension, const Distribution& prior, Function energy, PotentialTraits traits = {})
      : IidPriorPotential(dimension, prior), energy_(std::move(energy)), traits_(traits) {}

  Index size() const override { return 1; }
  double likelihood_energy(const Vector& x, const Batch& /*batch*/,
                           Vector& gradient) const override {
    return energy_(x, gradient);
  }
  PotentialTraits traits() const override { return traits_; }

 private:
  Function energy_;
  PotentialTraits traits_;
};

/// Features with a common factor, which correlates them at about 0.9, times `scales`.
inline Vector correlated_features(const Vector& scales, Rng& rng) {
  const double common = rng.normal();
  Vector features = scales;
  for (double& value : features) value *= common + 0.3 * rng.normal();
  return features;
}

/// A regression on such features, with weights from its prior N(0, unit^2) and noise 0.5 unit.
inline LinearPotential linear_problem(Index size, const Vector& scales, double unit = 1) {
  Rng rng(7);
  LinearPotential potential(scales.size(), Gaussian({.std = unit}), 0.5 * unit);
  Vector truth(scales.size());
  potential.draw_prior(rng, truth);
  for (Index i = 0; i < size; ++i) {
    const Vector features = correlated_features(scales, rng);
    potential.add(features, features.dot(truth) + 0.5 * unit * rng.normal());
  }
  return potential;
}

/// The KL divergence from the exact posterior of the Gaussian fitted to the draws.
inline double fitted_kl(const Matrix& draws, const LinearPotential& exact) {
  const Index dimension = exact.dimension();
  Vector mean(dimension);
  Matrix hessian(dimension, dimension);
  exact.exact_mean(mean);
  exact.curvature(mean, hessian);
  const Matrix offsets = draws.colwise() - mean;
  const Matrix white = Preconditioner::inverse_of(hessian)->inverse().lazyProduct(offsets);
  const Vector shift = white.rowwise().mean();
  const Matrix centered = white.colwise() - shift;
  const Eigen::ArrayXd variances =
      detail::symmetric_eigenvalues(centered.lazyProduct(centered.transpose())) /
      static_cast<double>(draws.cols());
  return 0.5 * (shift.squaredNorm() + (variances - 1 - variances.log()).sum());
}

/// The mean of fitted_kl() on exact draws. Twice the count times it is chi-squared.
inline double fitting_error(Index dimension, Index count) {
  return static_cast<double>(dimension * (dimension + 3)) / static_cast<double>(4 * count);
}

/// A bound on fitted_kl() for draws whose true divergence is at most `tolerance`: the mean of that
/// non-central chi-squared, and four of its deviations.
inline double fitted_kl_bound(double tolerance, Index dimension, Index count) {
  const double mean = fitting_error(dimension, count);
  return tolerance + mean + 4 * std::sqrt((mean + 2 * tolerance) / static_cast<double>(count));
}

/// The distribution function of a one-dimensional potential's parameter, by the midpoint rule on
/// the unconstrained coordinates from `low` to `high`.
inline std::function<double(double)> quadrature(const Potential& potential, double low,
                                                double high) {
  constexpr Index points = 20'000;
  std::vector<double> values(points);
  Eigen::ArrayXd energies(points);
  Vector gradient = Vector::Zero(1);
  for (Index i = 0; i < points; ++i) {
    const Vector x =
        Vector::Constant(1, low + (high - low) * (static_cast<double>(i) + 0.5) / points);
    potential.constrain(x, std::span(&values[i], 1));
    energies[i] = potential.prior_energy(x, gradient) +
                  potential.likelihood_energy(x, Batch::all(potential.size()), gradient);
  }
  std::vector<double> below = {0};
  const double least = energies.minCoeff();
  for (const double energy : energies) below.push_back(below.back() + std::exp(least - energy));
  return [values, below](double value) {
    return below[std::ranges::lower_bound(values, value) - values.begin()] / below.back();
  };
}

/// The largest gap between the draws' distribution function and `cdf`.
inline double cdf_gap(Vector draws, const std::function<double(double)>& cdf) {
  std::sort(draws.begin(), draws.end());
  const auto count = static_cast<double>(draws.size());
  double gap = 0;
  for (Index i = 0; i < draws.size(); ++i) {
    gap = std::max(gap, std::abs(cdf(draws[i]) - (static_cast<double>(i) + 0.5) / count));
  }
  return gap;
}

/// A bound on cdf_gap(): Pinsker's for the tolerance, and Kolmogorov's at the level 1e-4.
inline double cdf_gap_bound(double tolerance, Index count) {
  return std::sqrt(tolerance / 2) + 2.23 / std::sqrt(static_cast<double>(count));
}

inline double variance(const Vector& values) {
  return (values.array() - values.mean()).square().mean();
}

inline double lag_one_correlation(const Vector& values) {
  const Vector centered = values.array() - values.mean();
  return centered.head(values.size() - 1).dot(centered.tail(values.size() - 1)) /
         centered.squaredNorm();
}

}  // namespace lapsrl::testing
