#pragma once

#include <functional>

#include <lapsrl/samplers/potential.hpp>

namespace lapsrl {

/// A bare log density with its gradient, as a potential with a flat prior and one observation.
class LogDensity final : public Potential {
 public:
  /// Returns log p(x), up to a constant, and writes its gradient to the second argument, which has
  /// the right length. Outside the support it returns minus infinity or NaN.
  using Function = std::function<double(const Vector& x, Vector& gradient)>;

  /// Chains start at random points round `start`. Throws InputError unless the function and its
  /// gradient are finite there. `traits` are promises about the density.
  LogDensity(Function function, Vector start, PotentialTraits traits = {});

  Index dimension() const override { return start_.size(); }
  Index size() const override { return 1; }
  double prior_energy(const Vector& /*x*/, Vector& /*gradient*/) const override { return 0; }
  double likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const override;
  bool starting_point(Rng& rng, Vector& x) const override;
  PotentialTraits traits() const override { return traits_; }

 private:
  bool is_finite_at(const Vector& x) const;

  Function function_;
  Vector start_;
  PotentialTraits traits_;
};

}  // namespace lapsrl
