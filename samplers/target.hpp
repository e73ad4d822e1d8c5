#pragma once

#include <cmath>
#include <limits>
#include <utility>

#include <lapsrl/core/math.hpp>
#include <lapsrl/samplers/potential.hpp>
#include <lapsrl/samplers/report.hpp>

namespace lapsrl {

/// A point with the energy U and its gradient there.
struct ChainState {
  Vector x{};
  Vector gradient{};
  double energy = infinity;  ///< Infinite wherever the potential gave anything that is not finite.

  friend void swap(ChainState& a, ChainState& b) noexcept {
    a.x.swap(b.x);
    a.gradient.swap(b.gradient);
    std::swap(a.energy, b.energy);
  }
};

/// How far rounding may have moved an energy, and how far does no harm to a chain.
inline double energy_rounding(double energy) {
  return 16 * std::numeric_limits<double>::epsilon() * std::abs(energy);
}
inline constexpr double tolerable_rounding = 0.01;

/// U(to) - U(from). Where U is so large that rounding hides the difference, as after a gross
/// outlier, the trapezoid rule on the gradients fills it in.
inline double energy_rise(const ChainState& from, const ChainState& to) {
  const double rise = to.energy - from.energy;
  const double rounding = energy_rounding(from.energy);
  if (rounding < tolerable_rounding) return rise;
  const double estimate = (from.gradient + to.gradient).dot(to.x - from.x) / 2;
  return std::abs(estimate - rise) < rounding ? estimate : rise;
}

/// A potential that enters the cost of each call in a report. Samplers call it through this.
class Target {
 public:
  /// Both must outlast the target.
  Target(const Potential& potential, SamplerReport& report)
      : potential_(&potential),
        report_(&report),
        size_(potential.size()),
        traits_(potential.traits()) {}

  const Potential& potential() const { return *potential_; }
  const PotentialTraits& traits() const { return traits_; }
  SamplerReport& report() const { return *report_; }
  Index size() const { return size_; }

  /// Overwrites `gradient` with that of the batch's likelihood alone, and returns its energy.
  double likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const {
    count(batch);
    gradient.setZero(x.size());
    return batch.size() > 0 ? potential_->likelihood_energy(x, batch, gradient) : 0;
  }

  /// Overwrites `gradient` with the estimate of grad U(x) from a batch, in which the likelihood
  /// counts n / |batch| times, and returns the same estimate of U(x).
  double estimate(const Vector& x, const Batch& batch, Vector& gradient) const {
    count(batch);
    gradient.resize(x.size());
    const double weight =
        batch.size() < size_ ? static_cast<double>(size_) / static_cast<double>(batch.size()) : 1;
    return potential_->weighted_energy(x, batch, weight, gradient);
  }

  /// Fills in the energy and the gradient at `state.x`, from all the data.
  void evaluate(ChainState& state) const {
    state.energy = estimate(state.x, Batch::all(size_), state.gradient);
    if (!std::isfinite(state.energy + state.gradient.sum())) state.energy = infinity;
  }

  ChainState at(Vector x) const {
    ChainState state{.x = std::move(x)};
    evaluate(state);
    return state;
  }

 private:
  void count(const Batch& batch) const {
    ++report_->gradient_evals;
    report_->observation_gradients +=
        batch.is_all() && traits_.sufficient_statistics ? 1 : batch.size();
  }

  const Potential* potential_;
  SamplerReport* report_;
  Index size_;
  PotentialTraits traits_;
};

}  // namespace lapsrl
