#include <algorithm>
#include <cmath>

#include <lapsrl/planners/search/action_reach.hpp>
#include <lapsrl/planners/search/rollouts.hpp>

namespace lapsrl::detail {
namespace {

/// Pushes are the powers of 4 from 1e-12 to 1e12.
constexpr int greatest_power = 20;
constexpr Index push_sizes = 2 * greatest_power + 1;

double push_size(Index rung) {
  return std::ldexp(1, 2 * (static_cast<int>(rung) - greatest_power));
}

/// What a push of each size in the first step adds to the return, in the better direction.
Vector push_gains(const Dynamics& dynamics, const Space& box, const Point& state, Index steps,
                  Index coordinate) {
  constexpr Index paths = 2 * push_sizes + 1;  // The last has no push.
  const Matrix central = central_action(box).transpose().replicate(paths, 1);
  Matrix pushed = central;
  for (Index i = 0; i < 2 * push_sizes; ++i) {
    double& action = pushed(i, coordinate);
    action = std::clamp(action + (i < push_sizes ? 1 : -1) * push_size(i % push_sizes),
                        box.low()[coordinate], box.high()[coordinate]);
  }
  Rollouts rollouts(dynamics, 1);
  rollouts.start(state, paths);
  // From a state of rest, only the noise gives a push something to do.
  rollouts.step(pushed, Matrix::Ones(paths, rollouts.noise_dimension()));
  for (Index t = 1; t < steps; ++t) rollouts.step(central);
  const Vector& returns = rollouts.returns();
  if (!std::isfinite(returns[paths - 1])) return Vector::Zero(push_sizes);
  return returns.head(push_sizes).cwiseMax(returns.segment(push_sizes, push_sizes)).array() -
         returns[paths - 1];
}

}  // namespace

bool has_open_side(const Space& actions) {
  return !actions.is_discrete() && !(actions.high() - actions.low()).allFinite();
}

Vector central_action(const Space& box) {
  Vector central(box.dimension());
  for (Index j = 0; j < central.size(); ++j) {
    const double low = box.low()[j];
    const double high = box.high()[j];
    central[j] = std::isfinite(high - low) ? (low + high) / 2 : std::clamp(0.0, low, high);
  }
  return central;
}

Vector action_reaches(const Dynamics& dynamics, const Space& box, const Point& state, Index steps) {
  Vector reaches = (box.high() - box.low()) / 2;
  Matrix gains = Matrix::Zero(push_sizes, reaches.size());
  for (Index j = 0; j < reaches.size(); ++j) {
    if (std::isfinite(reaches[j])) continue;
    gains.col(j) = push_gains(dynamics, box, state, steps, j);
    // A gain that never stops growing is a model's extrapolation, and has no scale.
    if (gains(push_sizes - 1, j) > gains.col(j).head(push_sizes - 1).maxCoeff())
      gains.col(j).setZero();
  }
  const double greatest = gains.maxCoeff();
  for (Index j = 0; j < reaches.size(); ++j) {
    if (std::isfinite(reaches[j])) continue;
    Index rung = 0;
    if (gains.col(j).maxCoeff(&rung) <= 0) {
      // No push pays here, so it may lose as much as another coordinate's gains.
      rung = (gains.col(j).array() >= -greatest).count();
      if (greatest <= 0 || rung == push_sizes) rung = greatest_power;
    }
    reaches[j] = push_size(rung);
  }
  return reaches;
}

}  // namespace lapsrl::detail
