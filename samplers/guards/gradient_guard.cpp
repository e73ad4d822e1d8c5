#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <lapsrl/samplers/guards/gradient_guard.hpp>
#include <lapsrl/samplers/measure/curvature.hpp>
#include <lapsrl/samplers/measure/descent.hpp>

namespace lapsrl::detail {
namespace {

constexpr int guarded_points = 8;
/// Rounded values settle on a false slope at up to one point in 10,000, so one fault is no proof.
constexpr int convicting_points = 2;
/// More coordinates than this are tested in as many groups, and singly only where a group fails.
constexpr Index most_tests = 64;
/// A gradient within this share of a difference is right. Differences have settled when so many in
/// a row are each within the other share of the one before.
constexpr double agreement = 0.03;
constexpr double settlement = 0.01;
constexpr int settled_run = 2;
/// Steps fall from the starts' spread to 1e-15 of it. Their factor is not whole, so that rounded
/// values do not give equal slopes by chance.
constexpr double step_factor = std::numbers::e;
constexpr int most_differences = 35;
/// In single precision, a value may not show a change of less than this share of it.
constexpr double least_change = 100 * std::numeric_limits<float>::epsilon();

bool within(double share, double a, double b) {
  return std::abs(a - b) <= share * std::max(std::abs(a), std::abs(b));
}

/// The likelihood's energy and gradient at one point, against its values nearby.
class SlopeTest {
 public:
  SlopeTest(const Target& target, Vector x) : target_(target), x_(std::move(x)) {
    energy_ = target_.likelihood_energy(x_, Batch::all(target_.size()), gradient_);
  }

  double claimed(const Vector& direction) const { return gradient_.dot(direction); }

  /// The slope along `direction`, if that is certain and is not the claimed one.
  std::optional<double> refutation(const Vector& direction) const {
    const double claim = claimed(direction);
    std::optional<double> settled;
    std::optional<double> last;
    for (int k = 0, run = 0, sided = 0; k < most_differences; ++k) {
      const double step = std::pow(step_factor, -k);
      const double ahead = (energy_at(x_ + step * direction) - energy_) / step;
      const double behind = (energy_ - energy_at(x_ - step * direction)) / step;
      const double slope = (ahead + behind) / 2;
      if (!std::isfinite(slope)) continue;
      const bool is_rounded =
          last.value_or(0) != 0 || std::abs(claim) * step < least_change * std::abs(energy_);
      if ((ahead == 0 || behind == 0) && is_rounded) break;
      // Further down, differences are noise, which could agree with anything.
      if (settled && std::abs(*settled - claim) * step < energy_rounding(energy_) / settlement)
        break;
      // Beside a kink, only one side has the gradient's slope. Once may be chance.
      sided = within(agreement, claim, ahead) || within(agreement, claim, behind) ? sided + 1 : 0;
      if (within(agreement, claim, slope) || sided > 1) return {};
      // Round a minimum, two values may be rounded to the same.
      const bool cancels = slope == 0 && ahead != 0;
      run = last && !cancels && within(settlement, slope, *last) ? run + 1 : 0;
      if (run == settled_run && !settled) settled = slope;
      last = slope;
    }
    return settled;
  }

 private:
  double energy_at(const Vector& x) const {
    Vector unused;
    return target_.likelihood_energy(x, Batch::all(target_.size()), unused);
  }

  const Target& target_;
  Vector x_;
  Vector gradient_;
  double energy_ = 0;
};

[[noreturn]] void refuse_gradient(Index coordinate, double claimed, double slope) {
  const std::string fault =
      claimed == 0 ? "it is 0, though the value changes"
      : slope == 0 ? "it is not 0, though the value does not change"
                   : fmt::format("it is {:.3g} times the slope of the values", claimed / slope);
  throw InputError(
      fmt::format("the gradient is wrong: in parameter {} (from 0) {}", coordinate, fault));
}

}  // namespace

void require_true_gradient(const Potential& potential, Rng& rng) {
  SamplerReport cost;
  const Target target(potential, cost);
  if (target.size() == 0 || target.traits().rugged) return;
  const Index dimension = potential.dimension();
  const Index groups = std::min(dimension, most_tests);
  const Vector widths = prior_frame(potential, rng).scales();
  std::vector<int> faults(dimension);
  for (int k = 0; k < guarded_points; ++k) {
    const SlopeTest test(target, finite_start(target, rng).x);
    const Vector steps = widths.cwiseProduct(random_signs(dimension, rng));
    for (Index group = 0; group < groups; ++group) {
      Vector direction = Vector::Zero(dimension);
      for (Index j = group; j < dimension; j += groups) direction[j] = steps[j];
      if (!test.refutation(direction)) continue;
      for (Index j = group; j < dimension; j += groups) {
        direction = steps[j] * Vector::Unit(dimension, j);
        const std::optional<double> slope = test.refutation(direction);
        if (slope && ++faults[j] == convicting_points)
          refuse_gradient(j, test.claimed(direction), *slope);
      }
    }
  }
}

}  // namespace lapsrl::detail
