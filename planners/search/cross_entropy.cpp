#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/nn/kernels/layers.hpp>
#include <lapsrl/planners/search/action_reach.hpp>
#include <lapsrl/planners/search/cross_entropy.hpp>

namespace lapsrl::detail {
namespace {

/// Row k is a wave of the real Fourier basis, with the amplitude of its frequency. The constant
/// counts as the lowest frequency.
Matrix coloring(Index length, double color) {
  Matrix waves(length, length);
  for (Index k = 0; k < length; ++k) {
    const Index frequency = (k + 1) / 2;
    const bool paired = k > 0 && 2 * frequency < length;
    const double amplitude =
        std::pow(std::max<Index>(frequency, 1), -color / 2) * (paired ? std::numbers::sqrt2 : 1);
    for (Index t = 0; t < length; ++t) {
      const double phase =
          2 * std::numbers::pi * static_cast<double>(frequency * t) / static_cast<double>(length);
      waves(k, t) = amplitude * (k > 0 && k % 2 == 0 ? std::sin(phase) : std::cos(phase));
    }
  }
  return waves / waves.col(0).norm();
}

}  // namespace

void CrossEntropy::restart(const Space& box, Index steps) {
  box_ = box;
  steps_ = steps;
  if (coloring_.rows() != steps_) coloring_ = coloring(steps_, options_.color).cast<float>();

  mean_ = fresh_lane().mean;
  set_reaches((box_.high() - box_.low()) / 2);
  elites_.resize(0, mean_.cols());
  parked_.clear();
}

CrossEntropy::Lane CrossEntropy::fresh_lane() const {
  return {central_action(box_).transpose().replicate(steps_, 1).reshaped().transpose(),
          Matrix(0, steps_ * box_.dimension())};
}

void CrossEntropy::switch_lane(Index lane) {
  if (lane == lane_) return;
  while (std::ssize(parked_) <= std::max(lane, lane_)) parked_.push_back(fresh_lane());
  for (const Index k : {std::exchange(lane_, lane), lane}) {
    mean_.swap(parked_[k].mean);
    elites_.swap(parked_[k].elites);
  }
}

void CrossEntropy::set_reaches(const Vector& reaches) {
  initial_deviations_.resizeLike(mean_);
  for (Index j = 0; j < reaches.size(); ++j)
    initial_deviations_.middleCols(j * steps_, steps_).fill(options_.initial_std * reaches[j]);
}

void CrossEntropy::search(const Score& score, Rng& rng) {
  deviations_ = initial_deviations_;
  auto population = static_cast<double>(options_.population);
  for (Index iteration = 0; iteration < options_.iterations; ++iteration) {
    const Index floor = std::min(2 * options_.elites, options_.population);
    draw_plans(std::max(static_cast<Index>(population), floor), rng);
    score(plans_, scores_);
    select_elites();
    refit();
    population /= options_.decay;
  }
}

Point CrossEntropy::advance() {
  Point first = box_.low();
  for (Index j = 0; j < first.size(); ++j) {
    first[j] = (options_.act_on_mean ? mean_ : elites_)(0, j * steps_);
  }
  shift(mean_);
  shift(elites_);
  return box_.clip(first);
}

void CrossEntropy::persist(Archive& archive) {
  archive.cache("plans", cache_key(options_, steps_), [&](Archive& cache) {
    cache("mean", mean_, 1, mean_.cols());
    cache("elites", elites_, std::nullopt, mean_.cols());
    cache.require(elites_.rows() <= options_.elites, "there are too many elites");
  });
}

/// The new last step repeats the old one.
void CrossEntropy::shift(Matrix& plans) const {
  for (Index column = 0; column < plans.cols(); ++column) {
    if ((column + 1) % steps_ != 0) plans.col(column) = plans.col(column + 1);
  }
}

/// The kept elites and the mean take places in the population, which leaves batches of one size.
void CrossEntropy::draw_plans(Index count, Rng& rng) {
  plans_.resize(count, mean_.cols());
  narrowings_.resize(count);
  const double log_narrowest = std::log(options_.narrowest);
  for (double& factor : narrowings_) factor = std::exp(log_narrowest * square(rng.uniform()));
  const Index pitch = pitch_for(count);
  white_.resize(pitch, steps_);
  colored_.resize(pitch, steps_);
  for (Index j = 0; j < box_.dimension(); ++j) {
    rng.fill_normal(white_);
    multiply({.left = coloring_.data(),
              .row_stride = steps_,
              .depth_stride = 1,
              .right = white_.data(),
              .out = colored_.data(),
              .rows = steps_,
              .depth = steps_,
              .columns = count,
              .pitch = pitch});
    for (Index t = 0, column = j * steps_; t < steps_; ++t, ++column) {
      const auto noise = colored_.col(t).head(count).cast<double>().array();
      plans_.col(column) = mean_(column) + deviations_(column) * narrowings_.array() * noise;
    }
  }
  const auto wanted =
      static_cast<Index>(std::ceil(options_.keep * static_cast<double>(elites_.rows())));
  const Index kept = std::min(wanted, count / 2);
  plans_.topRows(kept) = elites_.topRows(kept);
  if (options_.keep > 0 && count > kept + 1) plans_.row(kept) = mean_;
  for (Index j = 0; j < box_.dimension(); ++j) {
    auto coordinate = plans_.middleCols(j * steps_, steps_);
    coordinate = coordinate.cwiseMax(box_.low()[j]).cwiseMin(box_.high()[j]);
  }
}

void CrossEntropy::select_elites() {
  const auto rank = [&](Index i) {
    return std::pair(std::isnan(scores_[i]) ? infinity : -scores_[i], i);
  };
  order_.resize(plans_.rows());
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::partial_sort(order_, order_.begin() + options_.elites, {}, rank);
  elites_.resize(options_.elites, plans_.cols());
  for (Index k = 0; k < options_.elites; ++k) elites_.row(k) = plans_.row(order_[k]);
}

void CrossEntropy::refit() {
  const double kept = options_.momentum;
  for (Index column = 0; column < elites_.cols(); ++column) {
    const double center = elites_.col(column).mean();
    const double spread = std::sqrt((elites_.col(column).array() - center).square().mean());
    mean_(column) = kept * mean_(column) + (1 - kept) * center;
    deviations_(column) = kept * deviations_(column) + (1 - kept) * spread;
  }
}

}  // namespace lapsrl::detail
