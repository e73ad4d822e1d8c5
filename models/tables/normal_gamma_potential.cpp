#include <cmath>

#include <lapsrl/core/math.hpp>
#include <lapsrl/models/tables/normal_gamma_potential.hpp>

namespace lapsrl::detail {
namespace {

/// The form that the prior and the likelihood share. With p = exp(x[1]) the precision, its energy
/// is count (x[0] - offset sqrt(p))^2 / 2 + rate p - shape log p.
struct Term {
  double count;
  double offset;
  double shape;
  double rate;

  double energy(const Vector& x, Vector& gradient) const {
    const double root = std::exp(0.5 * x[1]);
    const double residual = x[0] - offset * root;
    const double spread = rate * root * root;
    gradient[0] += count * residual;
    gradient[1] += spread - shape - 0.5 * count * residual * offset * root;
    return 0.5 * count * square(residual) + spread - shape * x[1];
  }

  void add_curvature(const Vector& x, Matrix& hessian) const {
    const double root = std::exp(0.5 * x[1]);
    const double tilt = -0.5 * offset * root;
    hessian(0, 0) += count;
    hessian(0, 1) = hessian(1, 0) += count * tilt;
    hessian(1, 1) += count * square(tilt) + rate * root * root;
  }
};

Term prior_term(const NormalGamma& prior, double anchor) {
  return {prior.count, prior.mean - anchor, prior.shape, prior.rate};
}

Term data_term(Index size, double average, double scatter) {
  const auto count = static_cast<double>(size);
  return {count, average, count / 2, scatter / 2};
}

}  // namespace

NormalGammaPotential::NormalGammaPotential(const NormalGamma& prior)
    : prior_(validated(prior)), posterior_(prior), anchor_(prior.mean) {}

void NormalGammaPotential::add(double value) {
  posterior_ = posterior_.updated(value);
  if (offsets_.empty()) anchor_ = posterior_.mean;
  const double offset = offsets_.emplace_back(value - anchor_);
  const double surprise = offset - average_;
  average_ += surprise / static_cast<double>(size());
  scatter_ += surprise * (offset - average_);
}

double NormalGammaPotential::prior_energy(const Vector& x, Vector& gradient) const {
  return prior_term(prior_, anchor_).energy(x, gradient);
}

double NormalGammaPotential::likelihood_energy(const Vector& x, const Batch& batch,
                                               Vector& gradient) const {
  if (batch.is_all()) return data_term(size(), average_, scatter_).energy(x, gradient);
  if (batch.size() == 0) return 0;
  double average = 0;
  double scatter = 0;
  for (const Index i : batch) average += offsets_[i];
  average /= static_cast<double>(batch.size());
  for (const Index i : batch) scatter += square(offsets_[i] - average);
  return data_term(batch.size(), average, scatter).energy(x, gradient);
}

void NormalGammaPotential::draw_prior(Rng& rng, Vector& x) const {
  x[1] = rng.log_gamma(prior_.shape) - std::log(prior_.rate);
  x[0] = (prior_.mean - anchor_) * std::exp(0.5 * x[1]) + rng.normal() / std::sqrt(prior_.count);
}

bool NormalGammaPotential::curvature(const Vector& x, Matrix& hessian) const {
  hessian.setZero();
  prior_term(prior_, anchor_).add_curvature(x, hessian);
  data_term(size(), average_, scatter_).add_curvature(x, hessian);
  return true;
}

void NormalGammaPotential::constrain(const Vector& x, std::span<double> parameters) const {
  parameters[0] = anchor_ + x[0] * NormalGamma::deviation(x[1]);
  parameters[1] = x[1];
}

}  // namespace lapsrl::detail
