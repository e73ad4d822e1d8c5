#include <fmt/format.h>

#include <lapsrl/core/error.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/models/autodiff/parameters.hpp>
#include <lapsrl/models/autodiff/trace.hpp>

namespace lapsrl {
namespace {

/// The improper prior on the line or the half line. Its draws are starts for chains.
class Flat final : public Density {
 public:
  explicit Flat(Support support) : support_(support) {}

  Energy energy(double /*value*/) const override { return {}; }
  double draw(Rng& rng) const override { return constrain(support_, draw_unconstrained(rng)); }
  double mean() const override { return constrain(support_, 0); }
  Support support() const override { return support_; }
  Energy unconstrained_energy(double z) const override {
    return support_ == Support::real ? Energy{} : Energy{-z, -1};
  }
  double draw_unconstrained(Rng& rng) const override { return detail::flat_start(rng); }

 private:
  Support support_;
};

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

double detail::add_prior(const Density& prior, const Vector& x, Index first, Index count,
                         Vector& gradient) {
  // Most of a large model's parameters are Gaussian, and are taken as a whole vector.
  if (const auto normal = prior.gaussian_components(); normal.size() == 1) {
    const double precision = 1 / square(normal[0].std);
    const auto offsets = x.segment(first, count).array() - normal[0].mean;
    gradient.segment(first, count).array() += precision * offsets;
    return precision * offsets.square().sum() / 2;
  }
  double total = 0;
  for (Index i = first; i < first + count; ++i) {
    const auto [value, slope] = prior.unconstrained_energy(x[i]);
    total += value;
    gradient[i] += slope;
  }
  return total;
}

// The potential refuses a wrong number of coordinates afterwards, so until then it must be
// harmless.
void Parameters::add_prior(const Density& prior, Index count) {
  if (prior_gradient_ == nullptr || count < 1 || count > x_->size() - count_) return;
  prior_energy_ += detail::add_prior(prior, *x_, count_, count, *prior_gradient_);
}

Var Parameters::coordinate(const Density& prior, Support support) {
  const Index i = count_++;
  Var z;
  if (x_ == nullptr) {
    z = drawn_.emplace_back(prior.draw_unconstrained(*rng_));
  } else if (i < x_->size()) {
    z = recording_ != nullptr       ? recording_->input(i, (*x_)[i])
        : traced_priors_ != nullptr ? detail::Trace::input(i, (*x_)[i])
                                    : (*x_)[i];
  }
  if (support == Support::real) return z;
  return support == Support::half_line ? exp(z) : sigmoid(z);
}

VarVector Parameters::coordinates(std::string_view name, Index size, const Density& prior) {
  const auto one = [&, support = prior.support()](Index /*i*/) {
    return coordinate(prior, support);
  };
  return derived(name, elements(name, size, one));
}

Var Parameters::next(Bounds bounds) {
  static const Beta uniform;
  const auto [low, high] = bounds;
  if (low > -infinity && high < infinity) return low + (high - low) * next(uniform);
  proper_ = false;
  if (low == -infinity && high == infinity) return coordinate(Flat(Support::real), Support::real);
  const Var distance = next(Flat(Support::half_line));
  return high == infinity ? low + distance : high - distance;
}

Var Parameters::scalar(std::string_view name, Bounds bounds) {
  require_room(name, bounds);
  return derived(name, next(bounds));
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
  if (values_ != nullptr) values_->push_back(value);
  return value;
}

VarVector Parameters::derived(std::string_view name, VarVector values) {
  if (names_ == nullptr && values_ == nullptr) return values;
  for (Index i = 0; i < values.size(); ++i) {
    if (names_ != nullptr) names_->push_back(fmt::format("{}[{}]", name, i));
    if (values_ != nullptr) values_->push_back(values[i]);
  }
  return values;
}

}  // namespace lapsrl
