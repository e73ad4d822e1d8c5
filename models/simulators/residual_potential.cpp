#include <algorithm>
#include <cmath>

#include <lapsrl/core/math.hpp>
#include <lapsrl/models/simulators/residual_potential.hpp>

namespace lapsrl::detail {
namespace {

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

Matrix ResidualPotential::outcomes_of(const Transitions& batch) const {
  if (!has_rewards_) return batch.next_states;
  Matrix outcomes(batch.states.rows(), batch.states.cols() + 1);
  outcomes << batch.next_states, batch.rewards;
  return outcomes;
}

void ResidualPotential::read(Transitions data) {
  constexpr double least_noise = 1e-3;
  constexpr double rounding = 1e-7;  // Of single precision.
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
  equations_.step(parameters, batch_);
  return outcomes_of(batch_);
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
  const Eigen::RowVectorXd variances =
      residuals.array().square().colwise().mean().matrix() + floors_;
  if (!variances.allFinite()) return infinity;
  const auto count = static_cast<double>(batch.size());
  const Matrix weights =
      residuals * (count / static_cast<double>(size()) * variances.cwiseInverse()).asDiagonal();
  if (equations_.gradient) {
    add_by_coordinates(x, equations_.gradient(parameters, batch_, weights), gradient);
  } else {
    gradient += gradient_by_differences(x, weights);
  }
  return count / 2 * variances.array().log().sum();
}

// They are central differences of the outcomes, which are smooth however narrow the posterior is.
// The step is long enough for a simulator that computes in single precision.
Vector ResidualPotential::gradient_by_differences(const Vector& x, const Matrix& weights) const {
  constexpr double share = 1e-3;
  Vector gradient(x.size());
  for (Index i = 0; i < x.size(); ++i) {
    const bool is_real = supports()[i] == Support::real;
    const double scale = is_real ? prior(i)->scale() : 1;
    const double length = is_real ? std::clamp(std::abs(x[i]), share * scale, scale) : 1;
    const Vector step = share * length * Vector::Unit(x.size(), i);
    const Matrix higher = predict(constrained(x + step));
    gradient[i] =
        (higher - predict(constrained(x - step))).cwiseProduct(weights).sum() / (2 * step[i]);
  }
  return gradient;
}

}  // namespace lapsrl::detail
