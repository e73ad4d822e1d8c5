#pragma once

#include <cmath>

// Distributions on the positive numbers, for rates, scales and shapes. Samplers move on the
// logarithm, which is log-concave for each.

#include <lapsrl/core/distribution.hpp>
#include <lapsrl/core/options.hpp>

namespace lapsrl {

struct GammaOptions {
  double shape = 1;
  double rate = 1;

  void fields(auto& field) {
    field("shape", shape, Range{1e-3, 1e12}, "Shape. 1 gives the exponential distribution.");
    field("rate", rate, positive, "Rate. The mean is shape / rate.");
  }
};

class Gamma final : public Density, public WithOptions<GammaOptions> {
 public:
  using WithOptions::WithOptions;

  Energy energy(double value) const override;
  double draw(Rng& rng) const override;
  double mean() const override { return options().shape / options().rate; }
  double scale() const override;
  Support support() const override { return Support::half_line; }
  Energy unconstrained_energy(double z) const override;
  double draw_unconstrained(Rng& rng) const override;
  bool log_concave() const override { return true; }
};

struct LogNormalOptions {
  double log_mean = 0;
  double log_std = 1;

  void fields(auto& field) {
    field("log_mean", log_mean, Range{-100, 100}, "Mean of the logarithm.");
    field("log_std", log_std, Range{1e-9, 10}, "Standard deviation of the logarithm.");
  }
};

/// The exponential of a Gaussian.
class LogNormal final : public Density, public WithOptions<LogNormalOptions> {
 public:
  using WithOptions::WithOptions;

  Energy energy(double value) const override;
  double draw(Rng& rng) const override;
  double mean() const override;
  double scale() const override;
  Support support() const override { return Support::half_line; }
  Energy unconstrained_energy(double z) const override;
  double draw_unconstrained(Rng& rng) const override;
  bool log_concave() const override { return true; }
  std::optional<double> smoothness() const override;
  std::optional<double> log_sobolev() const override { return smoothness(); }
};

struct HalfNormalOptions {
  double scale = 1;

  void fields(auto& field) {
    field("scale", scale, positive, "Standard deviation of the Gaussian that is folded.");
  }
};

/// The size of a Gaussian whose mean is 0.
class HalfNormal final : public Density, public WithOptions<HalfNormalOptions> {
 public:
  using WithOptions::WithOptions;

  Energy energy(double value) const override;
  double draw(Rng& rng) const override;
  double mean() const override;
  double scale() const override;
  Support support() const override { return Support::half_line; }
  bool log_concave() const override { return true; }
};

struct HalfStudentTOptions {
  double dof = 3;
  double scale = 1;

  void fields(auto& field) {
    field("dof", dof, Range{0.5, 1e12}, "Degrees of freedom. Fewer give a heavier tail.");
    field("scale", scale, positive, "Scale of the t distribution that is folded.");
  }
};

/// The size of a Student-t variable whose centre is 0.
class HalfStudentT : public Density, public WithOptions<HalfStudentTOptions> {
 public:
  using WithOptions::WithOptions;

  Energy energy(double value) const final;
  double draw(Rng& rng) const final;
  /// With one degree of freedom or less there is none, and this is the scale.
  double mean() const final;
  Support support() const final { return Support::half_line; }
  Energy unconstrained_energy(double z) const final;
  bool log_concave() const final { return true; }
  std::optional<double> smoothness() const final { return (options().dof + 1) / 2; }

 private:
  double log_spread_ = std::log(options().dof) + 2 * std::log(options().scale);
};

struct HalfCauchyOptions {
  double scale = 1;

  void fields(auto& field) { field("scale", scale, positive, "The median."); }
};

/// HalfStudentT with one degree of freedom: the usual weak prior of a spread (Gelman, 2006).
class HalfCauchy final : public HalfStudentT {
 public:
  using Options = HalfCauchyOptions;

  explicit HalfCauchy(const Options& options = {}) : HalfStudentT({1, options.scale}) {}
  Options options() const { return {HalfStudentT::options().scale}; }
};

}  // namespace lapsrl
