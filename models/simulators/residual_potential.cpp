#include <algorithm>
#include <cmath>

#include <lapsrl/core/math.hpp>
#include <lapsrl/core/numerics/dense.hpp>
#include <lapsrl/models/simulators/residual_potential.hpp>

namespace lapsrl::detail {
namespace {

constexpr double difference_step = 1e-2;

/// The names, or the priors.
template <class Part>
std::vector<Part> parts_of(const Equations& equations) {
  std::vector<Part> parts;
  parts.reserve(equations.parameters.size());
  for (const auto& parameter : equations.parameters) parts.push_back(std::get<Part>(parameter));
  return parts;
}

}  // namespace

ResidualPotential::ResidualPotential(const EnvSpec& spec, Equations equations)
    : PriorsPotential(parts_of<Distribution>(equations)),
      equations_(std::move(equations)),
      has_rewards_(!spec.reward_function) {
  if (!equations_.step) throw InputError("a simulator needs a step");
  name_parameters(parts_of<std::string>(equations_));
}

void ResidualPotential::step(const Vector& parameters, Transitions& batch) const {
  equations_.step(parameters, batch);
  const Index rows = batch.states.rows();
  if (batch.next_states.rows() != rows || batch.next_states.cols() != batch.states.cols() ||
      batch.rewards.size() != rows || batch.terminated.size() != rows)
    throw InputError("the simulator's step must keep the shapes of the outcomes that it is given");
}

Matrix ResidualPotential::outcomes_of(const Transitions& batch) const {
  if (!has_rewards_) return batch.next_states;
  Matrix outcomes(batch.states.rows(), batch.states.cols() + 1);
  outcomes << batch.next_states, batch.rewards;
  return outcomes;
}

void ResidualPotential::read(Transitions data) {
  constexpr double least_noise = 1e-2;
  constexpr double rounding = 1e-6;  // Of a few operations in single precision.
  batch_ = std::move(data);
  targets_ = outcomes_of(batch_);
  Matrix changes = targets_;
  changes.leftCols(batch_.states.cols()) -= batch_.states;
  if (has_rewards_) changes.rightCols(1).array() -= batch_.rewards.mean();
  floors_ = (least_noise * changes).array().square().colwise().mean() +
            (rounding * targets_).array().square().colwise().mean() + positive.low;
}

Matrix ResidualPotential::predict(const Vector& parameters) const {
  batch_.prepare_outcomes();
  step(parameters, batch_);
  return outcomes_of(batch_);
}

Eigen::RowVectorXd ResidualPotential::variances_of(const Matrix& residuals) const {
  return residuals.array().square().colwise().mean().matrix() + floors_;
}

Vector ResidualPotential::residual_sizes(const Vector& parameters, Index count) const {
  return (predict(parameters) - targets_).topRows(count).colwise().norm() /
         std::sqrt(static_cast<double>(count));
}

double ResidualPotential::likelihood_energy(const Vector& x, const Batch& batch,
                                            Vector& gradient) const {
  if (batch.size() == 0) return 0;
  const Vector parameters = constrained(x);
  const Matrix residuals = predict(parameters) - targets_;
  const Eigen::RowVectorXd variances = variances_of(residuals);
  if (!variances.allFinite()) return infinity;
  const auto count = static_cast<double>(batch.size());
  const Matrix weights =
      residuals * (count / static_cast<double>(size()) * variances.cwiseInverse()).asDiagonal();
  if (equations_.gradient) {
    const Vector slopes = equations_.gradient(parameters, batch_, weights);
    if (slopes.size() != x.size())
      throw InputError("the simulator's gradient must have an entry for each parameter");
    add_by_coordinates(x, slopes, gradient);
  } else {
    for (Index i = 0; i < x.size(); ++i) gradient[i] += slopes_by(i, x).cwiseProduct(weights).sum();
  }
  return count / 2 * variances.array().log().sum();
}

// The step is long enough for a simulator that computes in single precision. The outcomes are
// smooth over it, however narrow the posterior is.
Matrix ResidualPotential::slopes_by(Index i, const Vector& x) const {
  const bool is_real = supports()[i] == Support::real;
  const double scale = is_real ? prior(i)->scale() : 1;
  const double length = is_real ? std::clamp(std::abs(x[i]), difference_step * scale, scale) : 1;
  const Vector move = difference_step * length * Vector::Unit(x.size(), i);
  const Matrix higher = predict(constrained(x + move));
  return (higher - predict(constrained(x - move))) / (2 * move[i]);
}

bool ResidualPotential::curvature(const Vector& x, Matrix& hessian) const {
  constexpr Index most_curved = 32;  // Past so many parameters, differences cost too much.
  if (size() == 0 || x.size() > most_curved) return false;
  const Eigen::RowVectorXd factors =
      variances_of(predict(constrained(x)) - targets_).cwiseSqrt().cwiseInverse();
  Matrix jacobian(targets_.size(), x.size());
  for (Index i = 0; i < x.size(); ++i)
    jacobian.col(i) = (slopes_by(i, x) * factors.asDiagonal()).eval().reshaped();
  hessian = transpose_times(jacobian, jacobian);
  for (Index i = 0; i < x.size(); ++i) {
    const double step = 1e-4 * (supports()[i] == Support::real ? prior(i)->scale() : 1);
    const auto slope_at = [&](double z) { return prior(i)->unconstrained_energy(z).slope; };
    hessian(i, i) += std::abs(slope_at(x[i] + step) - slope_at(x[i] - step)) / (2 * step);
  }
  return hessian.allFinite();
}

}  // namespace lapsrl::detail
