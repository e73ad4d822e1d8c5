#pragma once

#include <lapsrl/samplers/potential.hpp>

namespace lapsrl::detail {

/// One outcome of a Dirichlet posterior. Independent Gamma(concentration + count, 1) weights,
/// scaled to sum to 1, are that posterior, so each outcome can be sampled alone, and one that was
/// never seen comes straight from its prior. The coordinate and the parameter are both the weight's
/// logarithm, as at a small concentration the weight itself underflows.
class DirichletWeight final : public Potential {
 public:
  /// Requires a positive concentration.
  explicit DirichletWeight(double concentration) : concentration_(concentration) {}

  /// Counts the outcome once more.
  void add() { ++count_; }
  /// Of the weight's exact posterior, and so its mean.
  double shape() const { return concentration_ + static_cast<double>(count_); }

  Index dimension() const override { return 1; }
  Index size() const override { return count_; }
  double prior_energy(const Vector& x, Vector& gradient) const override;
  double likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const override;
  void draw_prior(Rng& rng, Vector& x) const override { x[0] = rng.log_gamma(concentration_); }
  PotentialTraits traits() const override {
    return {.log_concave = true, .sufficient_statistics = true};
  }
  bool curvature(const Vector& x, Matrix& hessian) const override;

 private:
  double concentration_;
  Index count_ = 0;
};

}  // namespace lapsrl::detail
