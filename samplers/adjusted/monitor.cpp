#include <cmath>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/samplers/adjusted/monitor.hpp>

namespace lapsrl::detail {
namespace {

/// A first threshold is the mean of this many draws, and the moving average is about as long.
constexpr Index memory_length = 8;
constexpr double fading = 1.0 / memory_length;
/// The test is made after every draw and on every coordinate, so each has the level exp(-this).
constexpr double surprise = 18;
/// Of an indicator, at most.
constexpr double side_variance = 0.25;
/// A threshold gets this many draws to show that it divides them.
constexpr double probation = 128;

}  // namespace

bool Monitor::passes(const Vector& x, double allowed) {
  if (seen_++ == 0) sums_.setZero(x.size(), columns);
  if (seen_ <= memory_length) {
    sums_.col(threshold) += x / memory_length;
    return true;
  }
  const auto count = static_cast<double>(seen_ - memory_length);
  // What a chain whose correlation falls geometrically from `allowed` adds, at most.
  const double expected = side_variance * fading * allowed / (1 - (1 - fading) * allowed);
  for (Index j = 0; j < x.size(); ++j) {
    auto own = sums_.row(j);
    const double side = x[j] > own[threshold] ? 1 : 0;
    own[share_above] += (side - own[share_above]) / ++own[compared];
    own[excess] += (side - own[share_above]) * own[recent] - expected;
    own[recent] += fading * (side - own[share_above] - own[recent]);
    // A slow chain can set its threshold in a tail, where the side tells next to nothing.
    if (own[compared] >= probation && std::abs(own[share_above] - 0.5) > 0.35) {
      own[threshold] = x[j];
      own[compared] = 0;
    }
  }
  // Bernstein's bound, as Laurent and Massart (2000) give it for a quadratic form.
  const double variance = count * fading / (2 - fading);
  const double limit = side_variance * (std::sqrt(2 * surprise * variance) + 2 * surprise);
  if (sums_.col(excess).maxCoeff() < limit) return true;
  restart();
  return false;
}

void Monitor::persist(Archive& archive, Index dimension) {
  archive("seen", seen_);
  if (seen_ > 0) archive("sums", sums_, dimension, columns);
}

}  // namespace lapsrl::detail
