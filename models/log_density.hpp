#pragma once

#include <functional>
#include <vector>

#include <lapsrl/samplers/bounds.hpp>
#include <lapsrl/samplers/potential.hpp>

namespace lapsrl {

/// A bare log density with its gradient, as a potential with a flat prior and one observation.
class LogDensity final : public Potential {
 public:
  /// Returns log p(x), up to a constant, and writes its gradient to the second argument, which has
  /// the right length. Outside the support it returns minus infinity, NaN or a very low number.
  using Function = std::function<double(const Vector& x, Vector& gradient)>;

  /// Chains start at random points round `start`, on the scale over which the density changes
  /// there. `traits` are promises about the density. `bounds` are none, or one for each parameter;
  /// the function is called only within them. Throws InputError unless the start is within them,
  /// the function and its gradient are finite there, and the density falls along some axis.
  LogDensity(Function function, const Vector& start, PotentialTraits traits = {},
             std::vector<Bounds> bounds = {});

  Index dimension() const override { return start_.size(); }
  Index size() const override { return 1; }
  double prior_energy(const Vector& z, Vector& gradient) const override {
    return map_.jacobian_energy(z, gradient);
  }
  double likelihood_energy(const Vector& z, const Batch& batch, Vector& gradient) const override;
  bool starting_point(Rng& rng, Vector& z) const override;
  PotentialTraits traits() const override { return traits_; }
  void constrain(const Vector& z, std::span<double> parameters) const override;

 private:
  double energy_at(const Vector& z) const;
  void measure_starts();

  Function function_;
  detail::BoundsMap stated_;
  detail::BoundsMap map_;  ///< Of those bounds that are mapped away.
  Vector start_;
  double start_energy_ = 0;
  /// How far the starts go from `start_` along each axis.
  Vector below_;
  Vector above_;
  PotentialTraits traits_;
};

}  // namespace lapsrl
