#pragma once

#include <lapsrl/core/transition_store.hpp>
#include <lapsrl/nn/network_dynamics.hpp>

namespace lapsrl::detail {

/// A network's dynamics, in which a simulated step that leaves the range of the data has a cost, as
/// in MOReL (Kidambi et al., 2020). A policy that will never be corrected by new data would
/// otherwise rely on what the network makes up there, such as a rail without an end. Passes have no
/// such cost, as their rollouts are short and start in the data.
class WaryDynamics final : public Dynamics, public DifferentiableDynamics {
 public:
  /// Requires a transition.
  WaryDynamics(NetworkDynamics dynamics, const TransitionStore& transitions);

  void simulate(Transitions& batch) const override { simulate_with(batch, {}); }
  Index noise_dimension() const override { return dynamics_.noise_dimension(); }
  void simulate_with(Transitions& batch, const Matrix& normals) const override;
  std::unique_ptr<DynamicsPass> make_pass() const override { return dynamics_.make_pass(); }

 private:
  NetworkDynamics dynamics_;
  Vector low_;
  Vector high_;
  double cost_ = 0;
};

}  // namespace lapsrl::detail
