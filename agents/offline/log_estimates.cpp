#include <algorithm>
#include <cmath>

#include <lapsrl/agents/offline/log_pass.hpp>
#include <lapsrl/agents/offline/score_interval.hpp>
#include <lapsrl/core/math.hpp>

namespace lapsrl::detail {
namespace {

/// Exact for values that are all alike, where rounding would give them a spread.
double exact_mean(const Eigen::ArrayXd& values) {
  return std::clamp(values.mean(), values.minCoeff(), values.maxCoeff());
}

/// A `difference` of two independent parts, from their intervals about 0 (Newcombe's method).
Estimate newcombe_estimate(double difference, const Interval& gain, const Interval& loss) {
  const double below = std::hypot(gain.low, loss.high);
  const double above = std::hypot(gain.high, loss.low);
  if (below + above == 0) return {difference};
  return {difference, finite_interval(difference - below, difference + above)};
}

/// Each estimate is a mean of a weight times a reward. The rows that carry the weight may have had
/// none of the rare rewards, so its interval allows for a typical weight meeting a typical reward
/// of the whole log.
class PassEstimator {
 public:
  PassEstimator(const Pass& pass, bool binary) : pass_(pass), binary_(binary) {}

  /// Of rewards that count equally.
  Estimate mean_of(const Eigen::ArrayXd& rewards) const {
    const double mean = exact_mean(rewards);
    const auto count = static_cast<double>(rewards.size());
    if (binary_) return {mean, wilson_interval(mean, count)};
    return {mean, score_interval(mean, rewards, {count, reward_jump(mean)})};
  }

  /// Fills in the estimates that weight the matches. Requires one, and `logged`.
  void add_weighted(OfflineResult& result) const {
    const Eigen::ArrayXd& rewards = pass_.rewards;
    result.mean_weight = pass_.weights.mean();
    Eigen::ArrayXd weights = pass_.weights / pass_.weights.maxCoeff();  // Their mean may underflow.
    weights /= weights.mean();
    const double count = static_cast<double>(result.rows) / typical_size(weights);
    result.effective_sample_size = count;

    // The clamp only undoes rounding.
    const double value =
        std::clamp((weights * rewards).mean(), (weights > 0).select(rewards, infinity).minCoeff(),
                   (weights > 0).select(rewards, -infinity).maxCoeff());
    const double jump = reward_jump(value);
    const auto estimate = [&](double mean, const Eigen::ArrayXd& terms, double unseen) -> Estimate {
      if (result.matches < 2 && !binary_) return {mean};
      return {mean, score_interval(mean, terms, {count, unseen})};
    };
    const auto unbiased = [&](const Eigen::ArrayXd& terms, double unseen) {
      return bounded(estimate(exact_mean(terms), terms, unseen));
    };
    const double weight = typical_size(pass_.weights);
    result.doubly_robust = unbiased(pass_.doubly_robust, weight * jump);
    // IPW's variance also has the term value^2 * (weight - 1), which adds its slope.
    result.ipw = unbiased(pass_.weights * rewards, weight * jump + 2 * value * (weight - 1));
    // By the delta method, the error of the ratio is the mean of these terms.
    result.self_normalized =
        bounded(estimate(value, weights * (rewards - value), typical_size(weights) * jump));

    // A reward raises the advantage where its weight is over 1, and lowers it elsewhere. The two
    // parts are skewed in opposite ways, so each has its own interval.
    const auto margins = [&](const Eigen::ArrayXd& excess) {
      return estimate(0, excess * (rewards - value), typical_size(excess) * jump)
          .interval.value_or(Interval());
    };
    result.advantage = newcombe_estimate(value - result.logged.value, margins((weights - 1).max(0)),
                                         margins((1 - weights).max(0)));
  }

 private:
  double reward_jump(double mean) const {
    // At 1, rare clicks under weights of 0.4, 4 and 33 were covered in 89% of logs, and at 1.5 in
    // 96%. The heaviest rows are the likeliest to have had no click.
    constexpr double allowance = 1.5;
    return allowance * (binary_ ? 1 - 2 * mean : typical_jump(pass_.rewards - mean));
  }

  /// A mean of zeros and ones lies between them, though an unbiased estimate of it need not.
  Estimate bounded(Estimate estimate) const {
    if (!binary_ || !estimate.interval) return estimate;
    Interval& interval = *estimate.interval;
    if (estimate.value >= 0) interval.low = std::max(interval.low, 0.0);
    if (estimate.value <= 1) interval.high = std::min(interval.high, 1.0);
    return estimate;
  }

  const Pass& pass_;
  bool binary_;
};

}  // namespace

OfflineResult estimates_of(const Pass& pass, bool binary) {
  const PassEstimator estimator(pass, binary);
  OfflineResult result{.rows = pass.weights.size(),
                       .matches = (pass.weights > 0).count(),
                       .replayed = std::ssize(pass.replayed),
                       .logged = estimator.mean_of(pass.rewards)};
  if (result.replayed > 0) {
    result.replay = estimator.mean_of(Eigen::ArrayXd::Map(pass.replayed.data(), result.replayed));
  }
  if (result.matches > 0) estimator.add_weighted(result);
  return result;
}

}  // namespace lapsrl::detail
