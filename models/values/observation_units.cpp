#include <algorithm>
#include <cmath>
#include <vector>

#include <lapsrl/core/numerics/evenly_spread.hpp>
#include <lapsrl/core/numerics/quantiles.hpp>
#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/models/values/observation_units.hpp>

namespace lapsrl::detail {

Scaling measure_observations(const TransitionStore& transitions, Index count) {
  Transitions sample;
  transitions.gather(loosely_spread(count, 512), sample);
  const Index length = sample.states.cols();
  Scaling scaling = Scaling::uniform(length, 1);
  if (count == 0) return scaling;

  // Medians over the rows keep a glitch from setting the units.
  const auto middle = [](const Vector& values) {
    return middle_of(std::span(values.data(), values.size()));
  };
  std::vector<Index> cells;
  for (Index j = 0; j < length; ++j) {
    auto values = sample.states.col(j);
    scaling.center[j] = middle(values);
    const double step = middle((sample.next_states.col(j) - values).cwiseAbs());
    values.array() -= scaling.center[j];
    const double spread = middle(values.cwiseAbs());
    const bool is_smooth = step < spread / 2 && !is_rounding(spread, scaling.center[j]);
    if (is_smooth) scaling.scale[j] = 4 * spread;
    if (!is_smooth) cells.push_back(j);
  }
  if (!cells.empty()) {
    const Vector peaks = sample.states(Eigen::indexing::all, cells).cwiseAbs().rowwise().maxCoeff();
    const double usual = middle(peaks) > 0 ? middle(peaks) : peaks.maxCoeff();
    if (usual > 0) scaling.scale(cells).fill(usual);
  }
  const Vector sizes = (sample.states * scaling.scale.cwiseInverse().asDiagonal()).rowwise().norm();
  scaling.scale *= std::max(middle(sizes), 1.0) / std::sqrt(static_cast<double>(length));
  return scaling;
}

ObservationUnits::ObservationUnits(const Scaling& scaling)
    : center_(scaling.center),
      factors_((scaling.scale.array() > 0).select(scaling.scale.cwiseInverse(), 0)),
      sight_(4 * std::sqrt(static_cast<float>(length()))) {}

void ObservationUnits::see(const double* observation, float* seen) const {
  // The loop is plain, as Eigen does not vectorise a change of precision.
  const double* center = center_.data();
  const double* factors = factors_.data();
  for (Index j = 0, count = length(); j < count; ++j)
    seen[j] = static_cast<float>((observation[j] - center[j]) * factors[j]);
  auto entries = Eigen::ArrayXf::Map(seen, length());
  entries = entries.max(-sight_).min(sight_);
}

}  // namespace lapsrl::detail
