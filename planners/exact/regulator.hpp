#pragma once

#include <optional>
#include <vector>

#include <lapsrl/core/linear_system.hpp>

namespace lapsrl {

/// The optimal feedback u = -K_t x of a linear system, from the Riccati equation. Each function
/// that makes one requires a system that passes LinearSystem::check().
class Regulator {
 public:
  /// For a cost at each of `horizon` steps and none after. Empty if the cost overflows.
  /// Throws OptionError for "horizon" if its gains pass `limits::table_entries` before they settle.
  static std::optional<Regulator> finite_horizon(const LinearSystem& system, Index horizon);

  /// For an endless episode: the stabilising solution of the discrete algebraic Riccati equation.
  /// Empty if there is none, as when the system is unstabilisable.
  static std::optional<Regulator> stationary(const LinearSystem& system);

  /// K_t, with `time` counted from 0 and below the horizon.
  const Matrix& gain(Index time) const { return stage(time).gain; }
  /// P_0: without noise, the least cost from the state x is x' P_0 x.
  const Matrix& cost_to_go() const { return cost_to_go_; }
  /// What noise of this covariance adds to the expected cost: the sum of tr(P_{t+1} covariance)
  /// over the horizon. For a stationary regulator, what it adds in each step.
  double noise_cost(const Matrix& covariance) const;

  /// -K_t x.
  Point input(const Point& state, Index time) const;
  /// The expected cost of taking `chosen` in place of input(), and acting optimally afterwards:
  /// (u + K_t x)' (R + B' P_{t+1} B) (u + K_t x). Exactly 0 for the result of input().
  double gap(const Point& state, const Point& chosen, Index time) const;
  /// The matrix in the middle of that product.
  Matrix gap_weight(Index time) const;

 private:
  struct Stage {
    Matrix gain;
    Matrix weight_root;  ///< The lower Cholesky factor of R + B' P_{t+1} B.
  };

  Regulator() = default;
  static std::optional<Stage> stage_before(const LinearSystem& system, const Matrix& later_cost);
  const Stage& stage(Index time) const;

  Index horizon_ = 1;
  /// From the last step backwards, until they settle. Earlier steps share the last entry.
  std::vector<Stage> stages_;
  Matrix cost_to_go_;
  Matrix later_costs_;  ///< The sum of P_{t+1}.
};

}  // namespace lapsrl
