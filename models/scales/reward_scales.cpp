#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/models/scales/reward_scales.hpp>

namespace lapsrl {
namespace {

/// Keeps the ratio of any reward to a width, and its square, finite.
constexpr double least_width = 1e-29;
/// A width is kept while it is within this factor, unless the noise, which follows it, is learned.
constexpr double tolerated_width_ratio = 2;
constexpr double tolerated_noise_ratio = 1.2;
/// Where the noise is learned, a width that is off by more than this is renewed at once.
constexpr double urgent_ratio = 1.5;

/// How many rewards a high outlier is on trial for. A prize of one pull in 100 mostly recurs by
/// then.
double trial_length(Index rewards) { return 150 + 2 * std::sqrt(static_cast<double>(rewards)); }

Index count_outliers(const Extremes& seen, const ValueRange& range) {
  return seen.count_below(range.low_fence) + seen.count_above(range.high_fence);
}

double positive_width(const ValueRange& extent) {
  const double size = std::max(std::abs(extent.low), std::abs(extent.high));
  if (extent.width() == 0) return size > least_width ? size : 1;
  return std::max({extent.width(), 1e-12 * size, least_width});
}

}  // namespace

double RewardScales::width() const { return positive_width(used_); }

// A glitch at the fence takes pulls in proportion to its height to refute. So a fence that rises as
// the root of the rewards' number costs the order of regret that is unavoidable anyway, and in the
// end lets any prize through. In an MDP, a prize must be able to outweigh the costs on the way to
// it.
void RewardScales::measure() {
  const double reach = 2 + std::sqrt(static_cast<double>(seen_.count())) / 16;
  latest_ = seen_.range(reach * static_cast<double>(steps_to_prize_));
  const Index outliers = seen_.count_above(latest_.high_fence);
  if (outliers > std::exchange(high_outliers_, outliers))
    trial_left_ = outliers * std::lround(trial_length(seen_.count()));
}

bool RewardScales::add(double reward) {
  seen_.add(reward);
  if (trial_left_ > 0) --trial_left_;
  if (seen_.count() > 1 && reward >= latest_.low && reward <= latest_.high)
    return has_new_verdict();
  measure();
  return has_new_verdict() ||
         is_far(used_.width(), latest_.width(),
                counts_.empty() ? tolerated_width_ratio : urgent_ratio) ||
         latest_.is_outlier(reward) != used_.is_outlier(reward);
}

void RewardScales::add_error(Index group, double error, Index held) {
  if (group >= std::ssize(counts_)) {
    counts_.resize(group + 1);
    mean_squares_.resize(group + 1);
  }
  if (trial_ceiling_ > -infinity) return;  // Predictions are then too high on purpose.
  // The k-th error has a weight of about k^2, as the early ones are mostly the prediction's own.
  counts_[group] = std::min(counts_[group], static_cast<double>(held)) + 1;
  const double size = std::min(std::abs(error), latest_.width());
  mean_squares_[group] += 3 / (counts_[group] + 2) * (square(size) - mean_squares_[group]);
}

Vector RewardScales::measure_noise(double width) const {
  Vector noises(std::ssize(counts_));
  const double pooled =
      std::inner_product(counts_.begin(), counts_.end(), mean_squares_.begin(), 0.0) /
      std::max(std::accumulate(counts_.begin(), counts_.end(), 0.0), 1.0);
  for (Index k = 0; k < noises.size(); ++k) {
    // One imagined error keeps an arm whose few rewards were alike from seeming certain. It is as
    // large as the range where other arms show that rare rewards are.
    const double imagined = square(width) / (counts_[k] + 1);
    const double variance =
        std::clamp(pooled, mean_squares_[k] + imagined / 16, mean_squares_[k] + imagined);
    noises[k] = counts_[k] > 0 ? std::min(std::sqrt(variance), width / 2) : width / 2;
  }
  return noises;
}

bool RewardScales::renew() {
  measure();
  for (std::size_t k = 0; k < counts_.size(); ++k) {
    // Errors of a time when an outlier was still believed make way for new ones.
    if (mean_squares_[k] <= square(latest_.width())) continue;
    mean_squares_[k] = square(latest_.width());
    counts_[k] = 1;
  }
  const double new_width = positive_width(latest_);
  Vector noises = measure_noise(new_width);

  const Index outliers = count_outliers(seen_, latest_);
  bool differs = has_new_verdict() || outliers != count_outliers(seen_, used_) ||
                 is_far(used_.width(), latest_.width(),
                        counts_.empty() ? tolerated_width_ratio : tolerated_noise_ratio) ||
                 std::abs((latest_.low + latest_.high) / 2 - center()) > latest_.width() / 4;
  differs = differs || (outliers > 0 && is_far(used_.high_fence - used_.low,
                                               latest_.high_fence - latest_.low, urgent_ratio));
  for (Index k = 0; k < noises.size(); ++k)
    differs = differs || is_far(noise(k), noises[k], tolerated_noise_ratio);
  if (differs) {
    used_ = latest_;
    trial_ceiling_ =
        is_on_trial() ? used_.high + trial_length(seen_.count()) * used_.width() : -infinity;
    noise_ = std::move(noises);
  } else if (outliers == 0) {
    // Fences that no reward has met move at no cost.
    used_.low_fence = std::min(latest_.low_fence, used_.low);
    used_.high_fence = std::max(latest_.high_fence, used_.high);
  }
  return differs;
}

void RewardScales::persist(Archive& archive) {
  archive("used", used_);
  archive("trial ceiling", trial_ceiling_, Range{-infinity, largest_option});
  archive("noise", noise_);
  archive("seen", seen_);
  archive("latest", latest_);
  archive("high outliers", high_outliers_);
  archive("trial left", trial_left_);
  archive("counts", counts_);
  archive("mean squares", mean_squares_);
  const auto is_size = [](double value) { return value >= 0 && value <= largest_option; };
  archive.require(counts_.size() == mean_squares_.size() && std::ranges::all_of(counts_, is_size) &&
                      std::ranges::all_of(mean_squares_, is_size) &&
                      (noise_.array() >= 1e-11 * width() && noise_.array() <= width()).all(),
                  "the errors are impossible");
}

}  // namespace lapsrl
