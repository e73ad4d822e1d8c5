#pragma once

#include <vector>

#include <lapsrl/core/normal_gamma.hpp>
#include <lapsrl/samplers/potential.hpp>

namespace lapsrl::detail {

/// The posterior of a Gaussian's mean and log precision, which are its two parameters.
///
/// As coordinates they would form a funnel, since the mean's width follows the precision. So the
/// first coordinate is the mean's distance from an anchor, in deviations of the noise. The first
/// observation moves the anchor to the posterior mean, which keeps the ridge of the posterior
/// straight. After that it never moves, so a chain's position keeps its meaning.
class NormalGammaPotential final : public Potential {
 public:
  /// Throws OptionError for a field outside its range.
  explicit NormalGammaPotential(const NormalGamma& prior);

  void add(double value);
  const NormalGamma& exact_posterior() const { return posterior_; }
  /// The mean of the observations, and the sum of their squared deviations from it.
  double average() const { return anchor_ + average_; }
  double scatter() const { return scatter_; }

  Index dimension() const override { return 2; }
  Index size() const override { return std::ssize(offsets_); }
  double prior_energy(const Vector& x, Vector& gradient) const override;
  double likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const override;
  void draw_prior(Rng& rng, Vector& x) const override;
  /// At its least over the first coordinate, the energy is convex in the second.
  PotentialTraits traits() const override {
    return {.sufficient_statistics = true, .unimodal = true};
  }
  /// Gauss-Newton's approximation, which is positive definite everywhere.
  bool curvature(const Vector& x, Matrix& hessian) const override;
  void constrain(const Vector& x, std::span<double> parameters) const override;

 private:
  NormalGamma prior_;
  NormalGamma posterior_;
  double anchor_;
  std::vector<double> offsets_;  ///< The observations less the anchor.
  double average_ = 0;           ///< Of the offsets.
  double scatter_ = 0;           ///< Their sum of squared deviations.
};

}  // namespace lapsrl::detail
