// The adaptive schedule of the unadjusted samplers. It treats the posterior as a Gaussian whose
// curvatures lie between `flattest` and 1, and spends half of the tolerance on each of two errors:
//
//   - Memory of the start. After a time T, the KL divergence KL_0 has shrunk by exp(-2 flattest T).
//   - Bias. A variance that is too large by the share e in each of d directions costs d e^2 / 4.
//
// A constant overdamped step h leaves e = h / 2, and would take log(KL_0 / tolerance) / h steps.
// Large steps forget sooner, so the chain starts with those and cools as h_k = c / k, which leaves
// e = c h / (2 c - 1) after only c / h steps.

#include <cmath>

#include <lapsrl/samplers/unadjusted/schedules.hpp>

namespace lapsrl::detail {
namespace {

constexpr double largest_step = 0.5;  // A quarter of the limit of stability.
constexpr double cooling_constant = 1.5;
constexpr double bias_per_step = cooling_constant / (2 * cooling_constant - 1);
constexpr double smallest_batch = 16;     // Below this, a call costs more than its observations.
constexpr double fewest_inner_steps = 2;  // With one, every gradient would be a full one.

Index whole(double count) {
  return count > 1 ? static_cast<Index>(std::ceil(std::min(count, 1e18))) : 1;
}

/// The plan of one draw, built up from the estimator's noise.
class AdaptivePlanner {
 public:
  AdaptivePlanner(const LangevinOptions& options, bool underdamped,
                  const DrawConditions& conditions, double tolerance)
      : options_(options),
        underdamped_(underdamped),
        given_(conditions),
        size_(static_cast<double>(conditions.size)),
        half_(std::ceil(size_ / 2)),
        excess_(
            std::sqrt(2 * std::min(tolerance, 1.0) / static_cast<double>(conditions.dimension))),
        forgetting_(0.5 * std::log(2 *
                                   (std::max(conditions.rise, 0.0) +
                                    static_cast<double>(conditions.dimension)) /
                                   std::min(tolerance, 1.0))) {}

  Plan full() const { return with_batch(timed(excess_, 0), size_, 1); }

  /// A batch's noise is new in each step, and so raises the temperature, which smaller steps
  /// dilute. Steps and batch trade evenly, so the batch is only made to keep that excess at ten
  /// times the injected noise.
  Plan minibatch() const {
    const double batch = batch_or(given_.noise / (9 + given_.noise / size_));
    return with_batch(timed(excess_, given_.noise * sampling(batch)), batch, 1);
  }

  /// SVRG's noise is also new in each step. It grows with the squared distance from the anchor,
  /// which is at most 2 per coordinate.
  Plan svrg() const {
    const double batch = batch_or(std::min(4 * given_.noise, half_));
    const Plan plan = timed(excess_, 2 * given_.noise * sampling(batch));
    return with_batch(plan, batch, inner_or(2 * size_ / batch));
  }

  /// SARAH's error is a random walk that lasts until the next full gradient, and shifts the draw
  /// by its size over the curvature. A step h adds 2 h noise / B to its variance. It gets a third
  /// of the bias.
  Plan sarah() const {
    const double allowed = excess_ / 3;
    Plan plan = timed(excess_ - allowed, 0);
    const auto steps = static_cast<double>(plan.steps);
    const double mean_step = duration(plan) / steps;
    // The most steps between full gradients, per observation in a batch.
    const double lasting = allowed * given_.flattest / (2 * mean_step * given_.noise + 1e-300);
    // This batch balances n / m for the full gradients against 2 B for the differences.
    const double balanced = std::min(std::sqrt(size_ / (2 * lasting)), steps / lasting);
    const double wanted = options_.inner_steps ? std::min(inner_or(0), steps) / lasting
                                               : std::max(balanced, fewest_inner_steps / lasting);
    const double batch = batch_or(std::min(wanted, half_));
    if (batch == size_) return full();
    const double most_inner = lasting / sampling(batch);
    const double inner = inner_or(std::max(std::floor(most_inner), fewest_inner_steps));
    if (most_inner < std::min(inner, steps)) {
      plan = timed(excess_ - allowed, 0, mean_step * most_inner / inner);
    }
    return with_batch(plan, batch, inner);
  }

 private:
  double batch_or(double derived) const {
    const double batch = options_.batch_size
                             ? static_cast<double>(*options_.batch_size)
                             : std::max(std::ceil(derived), std::min(smallest_batch, half_));
    return std::min(batch, size_);
  }
  double inner_or(double derived) const {
    return options_.inner_steps ? static_cast<double>(*options_.inner_steps) : derived;
  }
  /// The variance of a batch's mean, without replacement, over that of one observation.
  double sampling(double batch) const { return 1 / batch - 1 / size_; }

  static Plan with_batch(Plan plan, double batch, double inner) {
    plan.batch_size = whole(batch);
    plan.inner_steps = whole(inner);
    return plan;
  }

  static double duration(const Plan& plan) {
    const auto cooled = static_cast<double>(plan.steps - plan.burn_in);
    if (plan.cooling == 0) return plan.first_step * static_cast<double>(plan.steps);
    return plan.first_step * static_cast<double>(plan.burn_in) +
           std::log1p(plan.first_step * plan.cooling * cooled) / plan.cooling;
  }

  /// The steps that leave an excess variance of `excess`, under this gradient noise.
  Plan timed(double excess, double noise, double step_limit = largest_step) const {
    // Noise that grows with the distance, as a batch's does, also narrows the stable steps.
    const double first = std::min({step_limit, largest_step, 2 / (1 + noise)}) * given_.caution;
    Plan plan = underdamped_ ? underdamped(excess, noise, first) : overdamped(excess, noise, first);
    plan.gradient_noise = noise;
    if (plan.steps > given_.max_steps) {
      // Forgetting the start comes first: a biased draw still explores.
      const Index cooled = std::min(plan.steps - plan.burn_in, given_.max_steps / 4);
      plan.steps = given_.max_steps;
      plan.burn_in = plan.steps - cooled;
      if (plan.cooling > 0) plan.cooling = 1 / cooling_constant;
      plan.over_budget = true;
    }
    return plan;
  }

  Plan overdamped(double excess, double noise, double first) const {
    const double last = std::min(first, given_.caution * excess / (bias_per_step * (1 + noise)));
    const double cooling = given_.flattest / cooling_constant;
    const double rate = std::min(given_.flattest, given_.crossing_rate);
    const double remaining = forgetting_ / rate - std::log(first / last) / cooling;
    const Index burn_in = remaining > 0 ? whole(remaining / first) : 0;
    return {.steps = burn_in + whole((1 / last - 1 / first) / cooling + 1),
            .first_step = first,
            .burn_in = burn_in,
            .cooling = cooling};
  }

  /// Friction 2 sqrt(flattest) damps the slowest direction critically, and the start is forgotten
  /// at the rate sqrt(flattest). BAOAB's own bias is of the order of h, and none on a Gaussian.
  Plan underdamped(double excess, double noise, double first) const {
    const double rate = std::sqrt(given_.flattest);
    const double by_shape = 2 * excess / std::min(2 * given_.non_gaussianity + 1e-12, 1.0);
    const double by_noise = square(2 * rate * excess / (noise + 1e-12)) / 2;
    const double step = std::min(first, given_.caution * std::min(by_shape / 2, by_noise));
    const double time_step = std::sqrt(2 * step);
    // Momentum is no help over a barrier, where Kramers' rate is the overdamped one over the
    // friction.
    const double slowest = std::min(rate, given_.crossing_rate / 2);
    const Index steps = whole((forgetting_ + 2) / (slowest * time_step));
    return {.steps = steps,
            .first_step = step,
            .burn_in = steps,
            .momentum = std::exp(-2 * rate * time_step)};
  }

  const LangevinOptions& options_;
  bool underdamped_;
  const DrawConditions& given_;
  double size_;
  /// A batch of all the data would be cheaper than a larger one than this, but would turn SVRG and
  /// SARAH into ULA. They take smaller steps instead.
  double half_;
  double excess_;      ///< The e that costs half of the tolerance.
  double forgetting_;  ///< The time that the other half needs, at curvature 1.
};

}  // namespace

Plan adaptive_plan(const Langevin& sampler, const DrawConditions& conditions, double tolerance) {
  const bool underdamped = sampler.integrator() == Integrator::underdamped;
  const AdaptivePlanner planner(sampler.options(), underdamped, conditions, tolerance);
  switch (sampler.estimator()) {
    case Estimator::minibatch:
      return planner.minibatch();
    case Estimator::svrg:
      return planner.svrg();
    case Estimator::sarah:
      return planner.sarah();
    case Estimator::full:
      break;
  }
  return planner.full();
}

}  // namespace lapsrl::detail
