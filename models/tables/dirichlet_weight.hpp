#pragma once

#include <lapsrl/samplers/potential.hpp>

namespace lapsrl::detail {

/// The weight of an outcome that has been seen, which is Gamma(count, 1). Independent such weights,
/// and one for the prior, are a Dirichlet posterior once they are scaled to sum to 1. The first
/// sighting makes the prior here, so the data are the others. The coordinate and the parameter are
/// both the weight's logarithm.
class DirichletWeight final : public Potential {
 public:
  /// Counts the outcome once more.
  void add() { ++repeats_; }
  /// Of the weight's exact posterior, and so its mean.
  double shape() const { return static_cast<double>(1 + repeats_); }

  Index dimension() const override { return 1; }
  Index size() const override { return repeats_; }
  double prior_energy(const Vector& x, Vector& gradient) const override;
  double likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const override;
  void draw_prior(Rng& rng, Vector& x) const override { x[0] = rng.log_gamma(1); }
  PotentialTraits traits() const override {
    return {.log_concave = true, .sufficient_statistics = true};
  }
  bool curvature(const Vector& x, Matrix& hessian) const override;

 private:
  Index repeats_ = 0;
};

}  // namespace lapsrl::detail
