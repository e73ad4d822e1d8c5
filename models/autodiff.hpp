#pragma once

#include <array>
#include <deque>
#include <type_traits>
#include <utility>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/distribution.hpp>
#include <lapsrl/samplers/potential.hpp>

// After the library's headers, which settle Eigen's alignment.
#include <unsupported/Eigen/AutoDiff>

namespace lapsrl {

/// A potential whose gradient is derived from a templated log-likelihood:
///
///   struct Poisson {
///     template <class T>
///     T operator()(const std::array<T, 1>& rate, double count) const {
///       return count * log(rate[0]) - rate[0];
///     }
///   };
///
/// The parameters are independent under their priors, and are passed in their own ranges. Call
/// exp, log, sqrt, pow, abs, tanh and the trigonometric functions without `std::`, and write `T`,
/// never `auto`, for intermediate values. The differentiation is Eigen's forward mode, whose cost
/// grows with `count`: beyond about 20 parameters, write the gradient by hand.
template <class LogLikelihood, int count, class Datum = double>
class AutoDiffPotential : public Potential {
 public:
  /// `traits` are promises that the caller makes about the posterior.
  explicit AutoDiffPotential(std::array<Distribution, count> priors,
                             LogLikelihood log_likelihood = {}, PotentialTraits traits = {})
      : priors_(std::move(priors)), log_likelihood_(std::move(log_likelihood)), traits_(traits) {}

  void add(Datum datum) { data_.push_back(std::move(datum)); }
  /// Requires a datum.
  void remove_oldest() {
    data_.pop_front();
    ++dropped_;
  }
  /// For what the data that is left does not tell.
  void persist(Archive& archive) { archive("dropped", dropped_); }

  Index dimension() const override { return count; }
  Index size() const override { return std::ssize(data_); }
  std::uint64_t revision() const override { return size() + 2 * dropped_; }
  PotentialTraits traits() const override {
    PotentialTraits known = traits_;
    known.append_only = dropped_ == 0;
    return known;
  }

  double prior(const Vector& x, Vector& gradient) const override {
    double total = 0;
    for (int i = 0; i < count; ++i) {
      const Energy energy = priors_[i]->unconstrained_energy(x[i]);
      total += energy.value;
      gradient[i] += energy.slope;
    }
    return total;
  }

  double likelihood(const Vector& x, const Batch& batch, Vector& gradient) const override {
    std::array<Dual, count> parameters;
    for (int i = 0; i < count; ++i) {
      const Support support = priors_[i]->support();
      parameters[i] =
          Dual(lapsrl::constrain(support, x[i]), constrain_slope(support, x[i]) * Slopes::Unit(i));
    }
    Dual total(0, Slopes::Zero());
    for (const Index k : batch) total -= log_likelihood_(std::as_const(parameters), data_[k]);
    for (int i = 0; i < count; ++i) gradient[i] += total.derivatives()[i];
    return total.value();
  }

  void draw_prior(Rng& rng, Vector& x) const override {
    for (int i = 0; i < count; ++i) x[i] = priors_[i]->draw_unconstrained(rng);
  }

  void constrain(const Vector& x, std::span<double> parameters) const override {
    for (int i = 0; i < count; ++i) parameters[i] = lapsrl::constrain(priors_[i]->support(), x[i]);
  }

 private:
  using Slopes = Eigen::Matrix<double, count, 1, Eigen::DontAlign>;
  using Dual = Eigen::AutoDiffScalar<Slopes>;
  static_assert(
      std::is_same_v<
          std::invoke_result_t<const LogLikelihood&, const std::array<Dual, count>&, const Datum&>,
          Dual>,
      "The log-likelihood must return T. With `auto` it returns references to its temporaries.");

  std::array<Distribution, count> priors_;
  LogLikelihood log_likelihood_;
  PotentialTraits traits_;
  std::deque<Datum> data_;
  Index dropped_ = 0;
};

}  // namespace lapsrl
