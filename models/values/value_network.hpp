#pragma once

#include <span>

#include <lapsrl/core/mask.hpp>
#include <lapsrl/models/networks/network_scalings.hpp>
#include <lapsrl/models/values/observation_units.hpp>

namespace lapsrl::detail {

/// Gives a pass these observations, by way of a `buffer` that it may grow.
void set_observations(const ObservationUnits& units, std::span<const double* const> observations,
                      Eigen::MatrixXf& buffer, NetworkPass& pass);

/// The highest of each column of `values`, among the actions that its row of the masks allows.
Vector best_values(const Matrix& values, const Masks& allowed);

/// One set of weights, as a function from observations to the values of all actions, both in the
/// task's own units. Threads cannot share one.
class ValueNetwork {
 public:
  ValueNetwork(const NetworkShape& shape, const NetworkScalings& scalings,
               const Eigen::Ref<const Vector>& parameters);

  /// A column for each observation. It lasts until the next call.
  const Matrix& values(std::span<const double* const> observations) const;

 private:
  Network network_;
  ObservationUnits units_;
  Scaling outputs_;
  mutable NetworkPass pass_;
  mutable Eigen::MatrixXf buffer_;
  mutable Matrix values_;
};

}  // namespace lapsrl::detail
