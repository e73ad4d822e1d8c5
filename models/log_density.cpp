#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/models/log_density.hpp>

namespace lapsrl {

LogDensity::LogDensity(Function function, Vector start, PotentialTraits traits)
    : function_(std::move(function)), start_(std::move(start)), traits_(traits) {
  if (!function_ || start_.size() == 0)
    throw InputError("a log density needs a function and a start");
  if (!start_.allFinite() || !is_finite_at(start_))
    throw InputError("the start, or the log density or its gradient there, is NaN or infinite");
}

double LogDensity::likelihood_energy(const Vector& x, const Batch& /*batch*/,
                                     Vector& gradient) const {
  Vector own = Vector::Zero(x.size());
  const double value = function_(x, own);
  if (own.size() != x.size()) {
    throw InputError(fmt::format("the log density of {} parameters gave a gradient of length {}",
                                 x.size(), own.size()));
  }
  gradient -= own;
  return -value;
}

bool LogDensity::is_finite_at(const Vector& x) const {
  Vector gradient = Vector::Zero(x.size());
  return std::isfinite(likelihood_energy(x, Batch::all(1), gradient)) && gradient.allFinite();
}

// Within 2 of the start, as in Stan, and nearer where that leaves the support.
bool LogDensity::starting_point(Rng& rng, Vector& x) const {
  constexpr int most_halvings = 64;
  for (int k = 0; k < most_halvings; ++k) {
    for (Index j = 0; j < x.size(); ++j) x[j] = start_[j] + std::ldexp(rng.uniform(-2, 2), -k);
    if (is_finite_at(x)) return true;
  }
  x = start_;
  return true;
}

}  // namespace lapsrl
