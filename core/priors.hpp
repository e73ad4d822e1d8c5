#pragma once

#include <vector>

#include <lapsrl/core/distribution.hpp>
#include <lapsrl/core/options.hpp>

namespace lapsrl {

struct GaussianOptions {
  double mean = 0;
  double std = 1;

  void fields(auto& field) {
    field("mean", mean, "Mean.");
    field("std", std, positive, "Standard deviation.");
  }
};

class Gaussian final : public Density {
 public:
  using Options = GaussianOptions;
  explicit Gaussian(const Options& options = {});
  Options options() const { return {self_.mean, self_.std}; }

  Energy energy(double value) const override {
    const double slope = (value - self_.mean) * precision_;
    return {0.5 * (value - self_.mean) * slope, slope};
  }
  Energy unconstrained_energy(double z) const override { return energy(z); }
  double draw(Rng& rng) const override { return self_.mean + self_.std * rng.normal(); }
  double mean() const override { return self_.mean; }
  double scale() const override { return self_.std; }
  bool log_concave() const override { return true; }
  std::optional<double> smoothness() const override { return precision_; }
  std::optional<double> log_sobolev() const override { return precision_; }
  std::span<const MixtureComponent> gaussian_components() const override { return {&self_, 1}; }

 private:
  MixtureComponent self_;
  double precision_;
};

struct BetaOptions {
  double alpha = 1;
  double beta = 1;

  void fields(auto& field) {
    field("alpha", alpha, Range{1e-9, 1e12}, "Prior count of successes.");
    field("beta", beta, Range{1e-9, 1e12}, "Prior count of failures.");
  }
};

/// The Beta distribution. Its logit is log-concave, but has exponential tails and so no
/// log-Sobolev constant.
class Beta final : public Density, public WithOptions<BetaOptions> {
 public:
  using WithOptions::WithOptions;

  Energy energy(double value) const override;
  double draw(Rng& rng) const override;
  double mean() const override { return options().alpha / (options().alpha + options().beta); }
  Support support() const override { return Support::unit_interval; }
  Energy unconstrained_energy(double z) const override;
  double draw_unconstrained(Rng& rng) const override;
  bool log_concave() const override { return true; }
  std::optional<double> smoothness() const override {
    return (options().alpha + options().beta) / 4;
  }
};

namespace detail {

/// The energy -successes log p - failures log(1 - p) as a function of z, the logit of p.
Energy logit_energy(double successes, double failures, double z);

}  // namespace detail

struct MixtureOptions {
  std::vector<MixtureComponent> components{};

  void fields(auto& field) {
    field("components", components, "The Gaussians, at most 100. Required.");
  }
};

/// A mixture of Gaussians.
class Mixture final : public Density {
 public:
  using Options = MixtureOptions;
  explicit Mixture(Options options);
  const Options& options() const { return options_; }

  Energy energy(double value) const override;
  Energy unconstrained_energy(double z) const override { return energy(z); }
  double draw(Rng& rng) const override;
  double mean() const override;
  double scale() const override;
  bool log_concave() const override { return components_.size() == 1; }
  std::optional<double> smoothness() const override;
  std::optional<double> log_sobolev() const override;
  std::span<const MixtureComponent> gaussian_components() const override { return components_; }

 private:
  Options options_;
  std::vector<MixtureComponent> components_;
  std::vector<double> weights_;
  std::vector<double> log_heights_;
};

struct StudentTOptions {
  double dof = 3;
  double mean = 0;
  double scale = 1;

  void fields(auto& field) {
    field("dof", dof, Range{0.5, 1e12},
          "Degrees of freedom. Fewer give heavier tails; 1 is Cauchy.");
    field("mean", mean, "Centre.");
    field("scale", scale, positive, "Scale: the standard deviation in the limit of large dof.");
  }
};

/// Student's t distribution. Its tails are polynomial, so it has no log-Sobolev constant.
class StudentT final : public Density, public WithOptions<StudentTOptions> {
 public:
  using WithOptions::WithOptions;

  Energy energy(double value) const override;
  Energy unconstrained_energy(double z) const override { return energy(z); }
  double draw(Rng& rng) const override;
  double mean() const override { return options().mean; }
  double scale() const override;
  std::optional<double> smoothness() const override;
};

}  // namespace lapsrl
