#include <lapsrl/core/math.hpp>
#include <lapsrl/samplers/optimize/landscapes.hpp>
#include <lapsrl/samplers/optimize/zero_one.hpp>

namespace lapsrl {
namespace {

class ThresholdLoss final : public Objective {
 public:
  ThresholdLoss(const NoisyThresholdOptions& options, Rng& rng)
      : features_(options.samples), labels_(options.samples) {
    for (Index i = 0; i < options.samples; ++i) {
      features_[i] = rng.uniform(-1, 1);
      labels_[i] = rng.uniform() < (1 + options.q0 * features_[i]) / 2 ? 1 : -1;
    }
  }

  Index dimension() const override { return 1; }
  Index size() const override { return features_.size(); }
  double loss(const Vector& x, Index i) const override {
    return zero_one_loss(labels_[i] * (features_[i] - x[0]));
  }
  bool smoothed_gradient(const Vector& x, const Batch& batch, double smoothing,
                         Vector& sum) const override {
    for (const Index i : batch) {
      sum[0] -= labels_[i] * detail::smoothed_zero_one_slope(features_[i] - x[0], smoothing);
    }
    return true;
  }

 private:
  Vector features_;
  Vector labels_;
};

}  // namespace

ProblemInstance DoubleWell::draw(Rng& /*rng*/) const {
  return {std::make_shared<DoubleWell>(*this),
          std::make_shared<BoxDomain>(dimension(), BoxDomainOptions{{-2}, {2}})};
}

double DoubleWell::loss(const Vector& x, Index /*observation*/) const {
  return square(square(x[0]) - 1) / 4 + options().tilt * x[0] +
         x.tail(x.size() - 1).squaredNorm() / 2;
}

bool DoubleWell::gradient(const Vector& x, const Batch& batch, Vector& sum) const {
  const double copies = batch.size();
  sum[0] += copies * (x[0] * (square(x[0]) - 1) + options().tilt);
  sum.tail(x.size() - 1) += copies * x.tail(x.size() - 1);
  return true;
}

ProblemInstance NoisyThreshold::draw(Rng& rng) const {
  const auto population_error = [q0 = options().q0](const Vector& x) {
    return 0.5 - q0 * std::max(0.0, 1 - square(x[0])) / 4;
  };
  return {std::make_shared<ThresholdLoss>(options(), rng),
          std::make_shared<BoxDomain>(1),
          {{"population_error", population_error}}};
}

}  // namespace lapsrl
