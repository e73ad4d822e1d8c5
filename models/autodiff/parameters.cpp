#include <fmt/format.h>

#include <lapsrl/core/error.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/models/autodiff/parameters.hpp>

namespace lapsrl {
namespace {

/// A coordinate with no prior to draw from starts within this of 0, as in Stan.
constexpr double start_radius = 2;

VarVector elements(std::string_view name, Index size, const auto& next) {
  if (size < 1) {
    throw InputError(
        fmt::format("the parameter {} has size {}, but needs at least 1", quote(name), size));
  }
  VarVector values(size);
  for (Index i = 0; i < size; ++i) values[i] = next(i);
  return values;
}

void require_room(std::string_view name, Bounds bounds) {
  if (bounds.low < bounds.high) return;
  throw InputError(fmt::format("the parameter {} has the bounds {} and {}, which leave no room",
                               quote(name), bounds.low, bounds.high));
}

}  // namespace

Var Parameters::coordinate(double drawn) {
  const Index i = count_++;
  if (x_ == nullptr) return drawn_.emplace_back(drawn);
  if (i >= x_->size()) return 0;  // The potential refuses the count afterwards.
  return recording_ != nullptr ? recording_->input(i, (*x_)[i]) : Var((*x_)[i]);
}

void Parameters::add_prior(Energy energy) {
  if (prior_gradient_ == nullptr || count_ > prior_gradient_->size()) return;
  prior_energy_ += energy.value;
  (*prior_gradient_)[count_ - 1] += energy.slope;
}

Var Parameters::next(const Density& prior) {
  const Var z = coordinate(rng_ != nullptr ? prior.draw_unconstrained(*rng_) : 0);
  add_prior(prior.unconstrained_energy(z.value));
  const Support support = prior.support();
  if (support == Support::real) return z;
  return z.chain(constrain(support, z.value), constrain_slope(support, z.value));
}

Var Parameters::next(Bounds bounds) {
  static const Beta uniform;
  const auto [low, high] = bounds;
  if (low > -infinity && high < infinity) return low + (high - low) * next(uniform);
  proper_ = false;
  const Var z = coordinate(rng_ != nullptr ? rng_->uniform(-start_radius, start_radius) : 0);
  if (low == -infinity && high == infinity) return z;
  add_prior({-z.value, -1});
  return high == infinity ? low + exp(z) : high - exp(z);
}

Var Parameters::scalar(std::string_view name, const Density& prior) {
  return derived(name, next(prior));
}

Var Parameters::scalar(std::string_view name, Bounds bounds) {
  require_room(name, bounds);
  return derived(name, next(bounds));
}

VarVector Parameters::vector(std::string_view name, Index size, const Density& prior) {
  const auto* gaussian = dynamic_cast<const Gaussian*>(&prior);
  if (gaussian == nullptr || prior_gradient_ == nullptr || size > x_->size() - count_)
    return derived(name, elements(name, size, [&](Index /*i*/) { return next(prior); }));
  // Most of a large model's parameters come this way, in every gradient, so it makes no calls.
  const double* x = x_->data() + count_;
  double* gradient = prior_gradient_->data() + count_;
  double total = 0;
  VarVector values = elements(name, size, [&, known = *gaussian](Index i) {
    const Energy energy = known.energy(x[i]);
    total += energy.value;
    gradient[i] += energy.slope;
    return recording_->input(count_ + i, x[i]);
  });
  count_ += size;
  prior_energy_ += total;
  return values;
}

VarVector Parameters::vector(std::string_view name, Index size, Bounds bounds) {
  require_room(name, bounds);
  return derived(name, elements(name, size, [&](Index /*i*/) { return next(bounds); }));
}

// Stick-breaking: under a flat prior, element i takes a Beta(1, size - 1 - i) share of the rest.
VarVector Parameters::simplex(std::string_view name, Index size) {
  Var left = 1;
  return derived(name, elements(name, size, [&](Index i) {
                   if (i == size - 1) return left;
                   const Var share = next(Beta({.beta = static_cast<double>(size - 1 - i)}));
                   const Var piece = left * share;
                   left -= piece;
                   return piece;
                 }));
}

VarVector Parameters::ordered(std::string_view name, Index size) {
  Var last;
  return derived(name, elements(name, size, [&](Index i) {
                   return last += next(Bounds{.low = i == 0 ? -infinity : 0});
                 }));
}

Var Parameters::derived(std::string_view name, const Var& value) {
  if (names_ != nullptr) names_->emplace_back(name);
  if (values_ != nullptr) values_->push_back(value.value);
  return value;
}

VarVector Parameters::derived(std::string_view name, VarVector values) {
  if (names_ == nullptr && values_ == nullptr) return values;
  for (Index i = 0; i < values.size(); ++i) {
    if (names_ != nullptr) names_->push_back(fmt::format("{}[{}]", name, i));
    if (values_ != nullptr) values_->push_back(values[i].value);
  }
  return values;
}

}  // namespace lapsrl
