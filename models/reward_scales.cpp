#include <algorithm>
#include <cmath>
#include <numeric>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/models/reward_scales.hpp>

namespace lapsrl {
namespace {

constexpr Range scale_range{1e-40, 1e40};

bool is_far(double used, double measured, double factor) {
  return used > factor * measured || measured > factor * used;
}

}  // namespace

void RewardScales::add(Index group, double reward, double error, Index held) {
  has_forgotten_ = has_forgotten_ || held < added_;
  ++added_;
  low_ = std::min(low_, reward);
  high_ = std::max(high_, reward);
  if (group >= std::ssize(counts_)) {
    counts_.resize(group + 1);
    mean_squares_.resize(group + 1);
  }
  // The k-th error has a weight of about k^2, as the early ones are mostly the prediction's own.
  counts_[group] = std::min(counts_[group], static_cast<double>(held)) + 1;
  const double size = std::min(std::abs(error), high_ - low_);
  mean_squares_[group] += 3 / (counts_[group] + 2) * (square(size) - mean_squares_[group]);
  wait_ = std::max<Index>(wait_ - 1, 0);
}

void RewardScales::set_range(double low, double high) {
  low_ = low;
  high_ = high;
  for (double& mean_square : mean_squares_) mean_square = std::min(mean_square, square(high - low));
}

double RewardScales::measured_width() const {
  const double size = std::max(std::abs(low_), std::abs(high_));
  // While all rewards are equal, every arm is as good, and any width would do.
  if (low_ == high_) return size > 1 / largest_reward ? size : 1;
  return std::max({high_ - low_, 1e-12 * size, 1 / largest_reward});
}

bool RewardScales::is_due() const { return wait_ == 0 || is_far(width_, measured_width(), 1.5); }

bool RewardScales::renew(Index held) {
  constexpr double tolerated = 1.2;
  wait_ = 1 + held / 4;
  const double center = (low_ + high_) / 2;
  const double width = measured_width();
  bool differs = is_far(width_, width, tolerated) || std::abs(center - center_) > width / 4;
  const double pooled =
      std::inner_product(counts_.begin(), counts_.end(), mean_squares_.begin(), 0.0) /
      std::accumulate(counts_.begin(), counts_.end(), 0.0);
  Vector noises(std::ssize(counts_));
  for (Index k = 0; k < noises.size(); ++k) {
    // One imagined error keeps an arm whose few rewards were alike from seeming certain. It is as
    // large as the range where other arms show that rare rewards are.
    const double imagined = square(width) / (counts_[k] + 1);
    const double variance =
        std::clamp(pooled, mean_squares_[k] + imagined / 16, mean_squares_[k] + imagined);
    noises[k] = counts_[k] > 0 ? std::min(std::sqrt(variance), width / 2) : width / 2;
    differs = differs || is_far(noise(k), noises[k], tolerated);
  }
  if (!differs) return false;
  center_ = center;
  width_ = width;
  noise_ = std::move(noises);
  return true;
}

void RewardScales::persist(Archive& archive) {
  const Range rewards{-largest_reward, largest_reward};
  archive("centre", center_, rewards);
  archive("width", width_, scale_range);
  archive("noise", noise_);
  archive("low", low_, rewards);
  archive("high", high_, Range{low_, largest_reward});
  archive("counts", counts_);
  archive("mean squares", mean_squares_);
  archive("wait", wait_);
  archive("added", added_);
  archive("has forgotten", has_forgotten_);
  const auto is_size = [](double value) { return value >= 0; };
  archive.require(counts_.size() == mean_squares_.size() && std::ranges::all_of(counts_, is_size) &&
                      std::ranges::all_of(mean_squares_, is_size) &&
                      (noise_.array() >= scale_range.low && noise_.array() <= width_).all(),
                  "the errors are impossible");
}

}  // namespace lapsrl
