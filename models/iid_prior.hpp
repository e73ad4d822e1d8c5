#pragma once

#include <utility>

#include <lapsrl/core/distribution.hpp>
#include <lapsrl/samplers/potential.hpp>

namespace lapsrl {

/// A potential whose parameters are independent under one scalar prior, which leaves size() and
/// likelihood_energy() to implement. If the prior has bounds, x is the parameters' logarithm or
/// logit. It suits a likelihood that treats a batch at once; otherwise GradientPotential takes less
/// code.
class IidPriorPotential : public Potential {
 public:
  Index dimension() const final { return dimension_; }

  double prior_energy(const Vector& x, Vector& gradient) const final {
    double total = 0;
    if (precision_ > 0) {
      for (Index i = 0; i < dimension_; ++i) {
        const double slope = precision_ * (x[i] - mean_);
        total += slope * (x[i] - mean_);
        gradient[i] += slope;
      }
      return total / 2 + least_energy_;
    }
    for (Index i = 0; i < dimension_; ++i) {
      const Energy energy = prior_->unconstrained_energy(x[i]);
      total += energy.value;
      gradient[i] += energy.slope;
    }
    return total;
  }

  void draw_prior(Rng& rng, Vector& x) const final {
    for (double& coordinate : x) coordinate = prior_->draw_unconstrained(rng);
  }

  void constrain(const Vector& x, std::span<double> parameters) const override {
    for (Index i = 0; i < dimension_; ++i) parameters[i] = lapsrl::constrain(support_, x[i]);
  }

  const Distribution& prior_distribution() const { return prior_; }

 protected:
  IidPriorPotential(Index dimension, Distribution prior)
      : dimension_(dimension), prior_(std::move(prior)), support_(prior_->support()) {
    if (const MixtureComponent* gaussian = prior_.gaussian()) {
      mean_ = gaussian->mean;
      precision_ = 1 / (gaussian->std * gaussian->std);
      least_energy_ = static_cast<double>(dimension) * prior_->unconstrained_energy(mean_).value;
    }
  }

  Support support() const { return support_; }
  /// Of a Gaussian prior; 0 for any other.
  double prior_precision() const { return precision_; }
  double prior_center() const { return mean_; }

 private:
  Index dimension_;
  Distribution prior_;
  Support support_;
  // Of a Gaussian prior, which then needs no virtual call for each parameter.
  double mean_ = 0;
  double precision_ = 0;
  double least_energy_ = 0;
};

}  // namespace lapsrl
