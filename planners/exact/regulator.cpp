#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/core/limits.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/core/numerics/dense.hpp>
#include <lapsrl/planners/exact/regulator.hpp>

namespace lapsrl {
namespace {

using detail::times;

/// A doubling method covers 2^k steps in k rounds. A mode that has not died out in 2^48 steps is,
/// to working precision, not stable.
constexpr int max_doublings = 48;
constexpr int max_newton_steps = 100;

/// outer' inner outer, for a symmetric `inner`.
Matrix congruence(const Matrix& inner, const Matrix& outer) {
  const Matrix product = times(outer.transpose(), times(inner, outer));
  return (product + product.transpose()) / 2;
}

/// The largest change from one cost matrix to the next, in the units of each coordinate.
double relative_change(const Matrix& before, const Matrix& after) {
  const Vector scale = before.diagonal().cwiseMax(after.diagonal()).cwiseAbs().cwiseSqrt();
  double largest = 0;
  for (Index j = 0; j < after.cols(); ++j) {
    for (Index i = 0; i < after.rows(); ++i) {
      const double change = std::abs(after(i, j) - before(i, j));
      if (change > 0) largest = std::max(largest, change / (scale[i] * scale[j]));
    }
  }
  return largest;
}

Matrix closed_loop(const LinearSystem& system, const Matrix& gain) {
  return system.A - times(system.B, gain);
}

Matrix step_cost(const LinearSystem& system, const Matrix& gain) {
  return system.cost.Q + congruence(system.cost.R, gain);
}

/// The cost of following `gain` for ever, by Smith's doubling. Empty unless it is stabilising.
std::optional<Matrix> endless_cost(const LinearSystem& system, const Matrix& gain) {
  Matrix power = closed_loop(system, gain);
  Matrix cost = step_cost(system, gain);
  for (int round = 0; round < max_doublings && cost.allFinite() && power.allFinite(); ++round) {
    if (power.isZero(1e-100)) return cost;
    cost += congruence(cost, power);
    power = times(power, power);
  }
  return {};
}

/// The Riccati solution for a slightly larger Q, by structure-preserving doubling. With Q itself
/// the method would ignore an unstable mode that costs nothing.
std::optional<Matrix> padded_solution(const LinearSystem& system) {
  const Matrix identity = Matrix::Identity(system.states(), system.states());
  Matrix power = system.A;
  Matrix root = system.cost.R;
  Matrix reach = system.B.transpose();
  if (!detail::factor_cholesky(root)) return {};
  detail::solve_cholesky(root, reach);
  reach = times(system.B, reach);
  double padding = system.cost.Q.norm();
  if (padding == 0) padding = reach.isZero(0) ? 1 : 1 / reach.norm();
  Matrix cost = system.cost.Q + 1e-6 * padding * identity;
  for (int round = 0; round < max_doublings; ++round) {
    const Matrix damping = identity + times(reach, cost);
    const Matrix damped = detail::solve(damping, power);
    Matrix next = cost + times(power.transpose(), times(cost, damped));
    if (!next.allFinite()) return {};
    if (relative_change(cost, next) < 1e-10) return next;
    cost = (next + next.transpose()) / 2;
    reach += times(times(power, detail::solve(damping, reach)), power.transpose());
    power = times(power, damped);
  }
  return {};
}

}  // namespace

std::optional<Regulator::Stage> Regulator::stage_before(const LinearSystem& system,
                                                        const Matrix& later_cost) {
  Stage stage = {times(system.B.transpose(), times(later_cost, system.A)),
                 system.cost.R + congruence(later_cost, system.B)};
  if (!detail::factor_cholesky(stage.weight_root)) return {};
  stage.weight_root.triangularView<Eigen::StrictlyUpper>().setZero();
  detail::solve_cholesky(stage.weight_root, stage.gain);
  if (!stage.gain.allFinite() || !stage.weight_root.allFinite()) return {};
  return stage;
}

std::optional<Regulator> Regulator::finite_horizon(const LinearSystem& system, Index horizon) {
  Regulator regulator;
  regulator.horizon_ = horizon;
  Matrix& cost = regulator.cost_to_go_;
  regulator.later_costs_ = cost = Matrix::Zero(system.states(), system.states());
  const auto stage_size = static_cast<double>(system.B.size() + system.cost.R.size());
  for (Index done = 1; done <= horizon; ++done) {
    if (static_cast<double>(done) * stage_size > limits::table_entries) {
      throw OptionError("horizon", fmt::format("is too long: this system's gains do not settle, "
                                               "and pass the limit of {} numbers after {} steps",
                                               limits::table_entries, done));
    }
    std::optional<Stage> stage = stage_before(system, cost);
    if (!stage) return {};
    // A sum of squares, which stays semidefinite where the textbook's difference does not.
    Matrix earlier =
        step_cost(system, stage->gain) + congruence(cost, closed_loop(system, stage->gain));
    if (!earlier.allFinite()) return {};
    regulator.stages_.push_back(std::move(*stage));
    regulator.later_costs_ += cost;
    const bool settled = relative_change(cost, earlier) < 1e-14;
    cost = std::move(earlier);
    if (settled) {
      regulator.later_costs_ += static_cast<double>(horizon - done) * cost;
      break;
    }
  }
  return regulator;
}

// Newton's method, which is policy iteration: from any stabilising gain it descends to the
// stabilising solution, and each step proves that its gain is stabilising.
std::optional<Regulator> Regulator::stationary(const LinearSystem& system) {
  std::optional<Matrix> cost = padded_solution(system);
  double last_change = infinity;
  for (int step = 0; cost && step < max_newton_steps; ++step) {
    std::optional<Stage> stage = stage_before(system, *cost);
    if (!stage) return {};
    std::optional<Matrix> next = endless_cost(system, stage->gain);
    if (!next) return {};
    const double change = (*next - *cost).norm();
    const bool only_rounding = change >= last_change && change <= 1e-6 * next->norm();
    if (change == 0 || only_rounding) {
      Regulator regulator;
      regulator.stages_.push_back(std::move(*stage));
      regulator.later_costs_ = regulator.cost_to_go_ = *next;
      return regulator;
    }
    last_change = step == 0 ? infinity : change;  // The first step changes Q, too.
    cost = std::move(next);
  }
  return {};
}

const Regulator::Stage& Regulator::stage(Index time) const {
  return stages_[std::clamp<Index>(horizon_ - 1 - time, 0, std::ssize(stages_) - 1)];
}

double Regulator::noise_cost(const Matrix& covariance) const {
  return later_costs_.cwiseProduct(covariance).sum();
}

Point Regulator::input(const Point& state, Index time) const {
  const Matrix& feedback = gain(time);
  // Plain loops round alike wherever the state lies in memory, which gap() relies on.
  Point best = Vector::Zero(feedback.rows());
  for (Index j = 0; j < feedback.cols(); ++j) {
    for (Index i = 0; i < feedback.rows(); ++i) best[i] -= feedback(i, j) * state[j];
  }
  return best;
}

Matrix Regulator::gap_weight(Index time) const {
  return detail::times_transpose(stage(time).weight_root, stage(time).weight_root);
}

double Regulator::gap(const Point& state, const Point& chosen, Index time) const {
  const Point best = input(state, time);
  const Matrix& root = stage(time).weight_root;
  double total = 0;
  for (Index j = 0; j < root.cols(); ++j) {
    total += square(root.col(j).dot(chosen.vector() - best.vector()));
  }
  return total;
}

}  // namespace lapsrl
