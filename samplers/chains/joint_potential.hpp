#pragma once

#include <vector>

#include <lapsrl/samplers/abilities/reparametrized.hpp>

namespace lapsrl::detail {

/// A posterior's blocks as one potential, as the paper has it: one vector of parameters, one list
/// of observations, and every likelihood summed observation by observation.
/// It shows the posterior as it was at construction.
class JointPotential final : public Potential, Reparametrized {
 public:
  explicit JointPotential(const Posterior& posterior);

  Index dimension() const override { return first_coordinate_.back(); }
  Index size() const override { return first_observation_.back(); }
  double prior_energy(const Vector& x, Vector& gradient) const override;
  double likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const override;
  void draw_prior(Rng& rng, Vector& x) const override;
  bool starting_point(Rng& rng, Vector& x) const override;
  Index constrained_size() const override { return posterior_.dimension(); }
  Regularity regularity() const override;
  void constrain(const Vector& x, std::span<double> parameters) const override;
  std::uint64_t revision() const override;
  PotentialAbilities abilities() const override { return {.reparametrized = this}; }

 private:
  /// Those of a single block. Several have no one number to tell them by, so this throws InputError
  /// if any of them has changed its parametrisation.
  Index parametrization() const override;
  void translate(Index from, Vector& x) const override { carry_over(posterior_.block(0), from, x); }

  /// Calls `term(block, part of x, part of the gradient)` for block `i`, and returns its result.
  double add_term(Index i, const Vector& x, Vector& gradient, auto term) const;

  const Posterior& posterior_;
  std::vector<Index> first_coordinate_{0};
  std::vector<Index> first_observation_{0};
};

}  // namespace lapsrl::detail
