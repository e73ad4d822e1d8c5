#include <algorithm>
#include <cmath>
#include <vector>

#include <lapsrl/core/belief.hpp>
#include <lapsrl/core/math.hpp>

namespace lapsrl {
namespace {

/// Draws from a Gamma of a shape of at least 1, by the method of Marsaglia and Tsang (2000).
class CubedNormalGamma {
 public:
  explicit CubedNormalGamma(double shape) : d_(shape - 1.0 / 3), c_(1 / std::sqrt(9 * d_)) {}

  double operator()(Rng& rng) const {
    constexpr double squeeze = 0.0331;  // Theirs, which saves most of the logarithms.
    while (true) {
      const double x = rng.normal();
      const double root = 1 + c_ * x;
      if (root <= 0) continue;
      const double v = root * root * root;
      const double u = rng.uniform();
      if (u < 1 - squeeze * square(x * x) || std::log(u) < x * x / 2 + d_ * (1 - v + std::log(v)))
        return d_ * v;
    }
  }

 private:
  double d_;
  double c_;
};

}  // namespace

Belief Belief::beta(double alpha, double beta) {
  const double total = alpha + beta;
  Belief belief = normal(alpha / total, alpha / total * (beta / total) / (total + 1));
  belief.alpha_ = alpha;
  belief.beta_ = beta;
  return belief;
}

double Belief::wilson_bound(double z) const {
  const double share = square(z) / (alpha_ + beta_ + 1);
  return (mean_ + share / 2 + std::sqrt(square(z * deviation_) + square(share / 2))) / (1 + share);
}

double Belief::cdf(double value) const {
  return alpha_ > 0 ? beta_cdf(alpha_, beta_, value) : normal_cdf((value - mean_) / deviation_);
}

std::pair<double, double> Belief::interval() const {
  constexpr double reach = 1.959963984540054;
  if (alpha_ == 0) return {mean_ - reach * deviation_, mean_ + reach * deviation_};
  return {beta_quantile(alpha_, beta_, 0.025), beta_quantile(alpha_, beta_, 0.975)};
}

double Belief::draw(Rng& rng) const {
  if (alpha_ == 0) return mean_ + deviation_ * rng.normal();
  const double successes = rng.log_gamma(alpha_);
  return sigmoid(successes - rng.log_gamma(beta_));
}

void Belief::fill(Rng& rng, std::span<double> draws) const {
  if (std::min(alpha_, beta_) < 1) {
    for (double& value : draws) value = draw(rng);
    return;
  }
  const CubedNormalGamma successes(alpha_);
  const CubedNormalGamma failures(beta_);
  for (double& value : draws) {
    value = successes(rng);
    value /= value + failures(rng);
  }
}

// A level rises through the range of the largest value, in steps that resolve the narrowest belief
// which still reaches above it. The chance that the largest lies within a step is exact, and is
// shared out by how much each belief's log CDF rises there.
void fill_chances_of_best(std::span<const Belief> beliefs, Vector& chances) {
  constexpr double step = 0.5;
  struct Contender {
    const Belief* belief;
    double below = 0;
    double rise = 0;
  };
  const auto chance = [&](const Contender& one) -> double& {
    return chances[one.belief - beliefs.data()];
  };
  chances.setZero(std::ssize(beliefs));
  double level = std::ranges::max(beliefs, {}, &Belief::low).low();
  std::vector<Contender> contenders;
  for (const Belief& belief : beliefs) {
    if (belief.high() > level) contenders.push_back({&belief});
  }
  double settled = 0;
  while (contenders.size() > 1) {
    double narrowest = infinity;
    for (const Contender& one : contenders)
      narrowest = std::min(narrowest, one.belief->deviation());
    level += step * narrowest;
    double all_below = 1;
    double total = 0;
    for (auto& [belief, below, rise] : contenders) {
      const double now = std::max(belief->cdf(level), below);
      // The series of log(now / below) / 2, which stays finite in the first step.
      const double u = now > 0 ? (now - below) / (now + below) : 0;
      total += rise = u * (1 + u * u * (1.0 / 3 + u * u / 5));
      all_below *= below = now;
    }
    if (total > 0 && all_below > settled) {
      for (const Contender& one : contenders)
        chance(one) += (all_below - settled) * one.rise / total;
      settled = all_below;
    }
    std::erase_if(contenders, [&](const Contender& one) { return one.belief->high() <= level; });
  }
  if (!contenders.empty()) chance(contenders.front()) += 1 - settled;
  chances /= chances.sum();
}

}  // namespace lapsrl
