#pragma once

// Each outcome j of a step is that of the equations plus Gaussian noise of unknown size. Under
// Jeffreys' prior that size integrates out, and n transitions whose residuals r have the mean
// square m_j have the energy
//
//   U = n / 2 sum_j log(m_j + f_j^2).
//
// The floor f_j, a hundredth of the outcome's usual change, keeps a width where there is no noise.

#include <lapsrl/core/env_spec.hpp>
#include <lapsrl/models/potentials/data_potential.hpp>
#include <lapsrl/models/simulators/equations.hpp>

namespace lapsrl::detail {

/// The posterior of Equations. Its energy is no sum over transitions, so each has an equal share,
/// and every gradient reads them all.
class ResidualPotential final : public PriorsPotential {
 public:
  /// Throws InputError without a step or a parameter, or if two have one name.
  ResidualPotential(const EnvSpec& spec, Equations equations);

  /// That of the equations. Throws InputError if it leaves outcomes of another shape.
  void step(const Vector& parameters, Transitions& batch) const;
  /// Replaces its data.
  void read(Transitions data);
  /// The root mean square residual of each outcome, in the first `count` transitions.
  Vector residual_sizes(const Vector& parameters, Index count) const;

  Index size() const override { return batch_.states.rows(); }
  double likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const override;
  PotentialTraits traits() const override { return {.inexact = true}; }
  /// Gauss-Newton's. Differences of gradients would be mostly a step's rounding.
  bool curvature(const Vector& x, Matrix& hessian) const override;

 private:
  Matrix outcomes_of(const Transitions& batch) const;
  Matrix predict(const Vector& parameters) const;
  Eigen::RowVectorXd variances_of(const Matrix& residuals) const;
  /// Of the outcomes by a coordinate, from central differences.
  Matrix slopes_by(Index i, const Vector& x) const;

  Equations equations_;
  bool has_rewards_;
  Matrix targets_;
  Eigen::RowVectorXd floors_;  ///< Squared.
  mutable Transitions batch_;  ///< The data's states and actions, and the last prediction.
};

}  // namespace lapsrl::detail
