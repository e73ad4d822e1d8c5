#include <algorithm>
#include <optional>

#include <lapsrl/core/numerics/dense.hpp>
#include <lapsrl/planners/frozen/freezing.hpp>
#include <lapsrl/planners/frozen/student.hpp>

namespace lapsrl::detail {
namespace {

/// Observations of the data. Where those are few, points between them fill in.
Matrix observations_to_imitate(const Freezing& task, Rng& rng) {
  const Space& space = task.spec.observation_space;
  const Index wanted = std::clamp<Index>((1 << 23) / space.dimension(), 2048, 16'384);
  const std::vector<Visit> visits = visits_of(task.transitions, wanted, false);
  const Index count = std::ssize(visits);
  const bool blends = task.spec.contextual && !space.is_whole() && task.spec.state_parts.empty();
  Matrix observations(blends ? wanted : count, space.dimension());
  for (Index i = 0; i < observations.rows(); ++i) {
    observations.row(i) = visits[i % count].observation.vector();
    if (i < count) continue;
    observations.row(i) +=
        rng.uniform(0, 0.5) * (observations.row(rng.index(count)) - observations.row(i));
  }
  return observations;
}

/// The tangent of the values at the median observation, if that gives them everywhere. A linear
/// model may bend at a few outliers, which it has tamed.
std::optional<Policy::Gain> as_linear(const ArmValues& world, const Matrix& observations,
                                      const Matrix& values) {
  Vector center(observations.cols());
  Vector others(observations.cols());
  for (Index j = 0; j < center.size(); ++j) {
    Vector sorted = observations.col(j);
    std::ranges::sort(sorted);
    center[j] = sorted[sorted.size() / 2];
    const auto above = std::ranges::upper_bound(sorted, center[j]);
    const auto below = std::ranges::lower_bound(sorted, center[j]) - sorted.begin();
    others[j] = above != sorted.end() ? above[(sorted.end() - above - 1) / 2] : sorted[below / 2];
  }
  const Vector at_center = world.values(center);
  Policy::Gain gain{Matrix::Zero(center.size(), values.cols()), at_center};
  for (Index j = 0; j < center.size(); ++j) {
    if (others[j] == center[j]) continue;
    Vector moved = center;
    moved[j] = others[j];
    gain.weights.row(j) = (world.values(moved) - at_center) / (others[j] - center[j]);
    gain.offsets -= center[j] * gain.weights.row(j);
  }
  const Matrix errors =
      (times(observations, gain.weights).rowwise() + gain.offsets.transpose() - values).cwiseAbs();
  const Vector spreads = values.rowwise().maxCoeff() - values.rowwise().minCoeff();
  const Index right = (errors.rowwise().maxCoeff().array() <= 1e-4 * spreads.array()).count();
  if (right < (world.is_linear() ? values.rows() * 9 / 10 : values.rows())) return {};
  return gain;
}

}  // namespace

Policy freeze_values(const ArmValues& values, const Freezing& task, Rng& rng) {
  const EnvSpec& spec = task.spec;
  require_freezable(spec);
  if (spec.is_plain_bandit()) return {spec, Policy::Table{values.values({}).transpose()}};

  Matrix observations = observations_to_imitate(task, rng);
  Matrix scores(observations.rows(), spec.action_space.count());
  for (Index i = 0; i < scores.rows(); ++i) {
    const Observation observation = observations.row(i).transpose();
    scores.row(i) = masked(values.values(observation), task.masks.at(observation));
  }
  if (scores.hasNaN()) throw NumericalError("the value of an action is NaN");
  if (spec.contextual) {
    if (auto gain = as_linear(values, observations, scores)) return {spec, std::move(*gain)};
  }
  Student student(task, spec.action_space, rng);
  student.imitate(Examples::of_values(std::move(observations), scores), 4000, rng);
  return student.policy();
}

}  // namespace lapsrl::detail
