#include <cmath>
#include <utility>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/models/scales/value_sample.hpp>

namespace lapsrl {
namespace {

/// Gives a centre within a tenth of a deviation.
constexpr Index sample_size = 128;
/// Of the sample, at each end of the core.
constexpr double trimmed_share = 0.15;
/// For Gaussian values the fences are then 22 deviations out. A row at them has the leverage of 500
/// others.
constexpr double sample_reach = 10;

}  // namespace

// Reservoir sampling. The gaps are random, so that no period of the values can match them.
void ValueSample::take(double value) {
  if (std::ssize(sample_) < sample_size) return sample_.push_back(value);
  Rng rng(offered_);
  sample_[rng.index(sample_size)] = value;
  next_taken_ = offered_ + 1 + rng.index(2 * offered_ / sample_size);
}

void ValueSample::offer_repeats() {
  const Index end = offered_ + std::exchange(repeats_, 0);
  while ((offered_ = std::max(offered_ + 1, next_taken_)) <= end) take(vote_.leader);
  offered_ = end;
}

bool ValueSample::is_constant() const {
  if (detail::is_rounding(high_ - low_, high_)) return true;
  Vector values(3 + std::ssize(sample_));
  values << low_, high_, vote_.leader, Vector::Map(sample_.data(), std::ssize(sample_));
  return detail::is_constant(values);
}

ValueRange ValueSample::core() const {
  std::vector<double> values = sample_;
  const Index size = std::ssize(values);
  auto trimmed = static_cast<Index>(trimmed_share * static_cast<double>(size));
  const auto ranked = [&](Index rank) {
    std::ranges::nth_element(values, values.begin() + rank);
    return values[rank];
  };
  for (; size > 0 && trimmed >= 0; --trimmed) {
    ValueRange core{ranked(trimmed), ranked(size - 1 - trimmed)};
    if (vote_.is_clear()) core.cover(vote_.leader);
    if (!detail::is_rounding(core.width(), core.high)) return core;
  }
  return {low_, high_};
}

ValueSample::Summary ValueSample::summary() const {
  const ValueRange middle = core();
  ValueRange range = ValueRange::round_core(middle.low, middle.high, sample_reach);
  range.cover(low_);
  range.cover(high_);
  // Each is of the distances from the core's low end.
  double count = 0;
  double sum = 0;
  double squares = 0;
  const auto add_moments = [&](double value, double weight) {
    if (range.is_outlier(value)) return;
    range.cover(value);
    count += weight;
    sum += weight * (value - middle.low);
    squares += weight * square(value - middle.low);
  };
  for (const double value : sample_)
    add_moments(value, static_cast<double>(offered_) / static_cast<double>(sample_.size()));
  if (repeats_ > 0) add_moments(vote_.leader, static_cast<double>(repeats_));
  const double mean = sum / count;
  const double center = vote_.is_clear() ? vote_.leader : middle.low + mean;
  const double variance = std::max(squares / count - square(mean), 0.0);
  const double deviation = std::sqrt(variance + square(middle.low + mean - center));
  return {range, center, std::max(deviation, middle.width() / 8)};
}

void ValueSample::persist(Archive& archive) {
  archive("vote", vote_);
  archive("repeats", repeats_, 0, count());
  archive("offered", offered_, count() - repeats_, count() - repeats_);
  archive("next taken", next_taken_, 0, offered_ < sample_size ? 0 : Archive::largest_count);
  if (count() == 0) return;
  archive("sample", sample_);
  archive("low", low_, Range{-largest_option, vote_.leader});
  archive("high", high_, Range{vote_.leader, largest_option});
  const auto is_within = [&](double value) { return value >= low_ && value <= high_; };
  archive.require(std::ssize(sample_) == std::min(offered_, sample_size) &&
                      std::ranges::all_of(sample_, is_within),
                  "the sample is impossible");
}

}  // namespace lapsrl
