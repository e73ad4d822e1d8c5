#include <algorithm>
#include <cmath>

#include <lapsrl/core/math.hpp>
#include <lapsrl/core/numerics/evenly_spread.hpp>
#include <lapsrl/core/numerics/quantiles.hpp>
#include <lapsrl/models/values/cells.hpp>

namespace lapsrl::detail {

// The nearest neighbours in a sample show how far noise moves an observation, and the other pairs
// how far apart states are. The radius is in the gap between the two, or else midway on a scale of
// ratios.
Cells::Cells(const TransitionStore& transitions, Index count)
    : units_(measure_observations(transitions, count)),
      direction_(units_.length()),
      seen_(units_.length()) {
  Rng rng(0);
  for (float& entry : direction_) entry = static_cast<float>(rng.normal());
  direction_.normalize();
  if (count < 2) return;

  const std::vector<Index> places = loosely_spread(count, 256);
  Eigen::MatrixXf sample(units_.length(), places.size());
  std::vector<double> nearest(places.size(), infinity);
  std::vector<double> distances;
  for (Index i = 0; i < sample.cols(); ++i) {
    units_.see(transitions[places[i]].observation.data(), sample.col(i).data());
    for (Index k = 0; k < i; ++k) {
      const double distance = distances.emplace_back((sample.col(i) - sample.col(k)).norm());
      for (const Index end : {i, k}) nearest[end] = std::min(nearest[end], distance);
    }
  }
  std::ranges::sort(nearest);
  const double near = nearest[nearest.size() / 10];
  if (near == 0) return;
  const double ratio = std::max(middle_of(distances) / near, 1.0);
  const auto reach = [&](double share) { return near * std::pow(ratio, share); };
  const auto count_within = [&](double share) {
    return std::ranges::count_if(distances, [most = reach(share)](double d) { return d <= most; });
  };
  const auto count_around = [&](double share) {
    return count_within(share + 0.1) - count_within(share - 0.1);
  };
  const double gap = std::ranges::min({0.5, 0.55, 0.6, 0.65, 0.7, 0.75}, {}, count_around);
  are_states_ = 2 * count_around(gap) < count_within(gap - 0.1);
  radius_ = static_cast<float>(reach(are_states_ ? gap : 0.5));
}

Index Cells::find(const double* observation) const {
  units_.see(observation, seen_.data());
  key_ = direction_.dot(seen_);
  Index found = none;
  float least = radius_;
  for (Index cell = 0; cell < size(); ++cell) {
    if (std::abs(keys_[cell] - key_) > least) continue;
    const auto center = Eigen::VectorXf::Map(&centers_[cell * seen_.size()], seen_.size());
    if (const float distance = (center - seen_).norm(); distance <= least) {
      least = distance;
      found = cell;
    }
  }
  return found;
}

Index Cells::enter(const double* observation) {
  if (const Index found = find(observation); found != none || is_full()) return found;
  centers_.insert(centers_.end(), seen_.begin(), seen_.end());
  keys_.push_back(key_);
  return size() - 1;
}

}  // namespace lapsrl::detail
