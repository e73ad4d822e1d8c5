#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

#include <lapsrl/core/distribution.hpp>
#include <lapsrl/core/random.hpp>
#include <lapsrl/models/var.hpp>
#include <lapsrl/samplers/bounds.hpp>

namespace lapsrl {

namespace detail {

class Declared;

/// The prior of `count` coordinates from `first` on.
struct DeclaredPrior {
  Index first;
  Index count;
  Distribution distribution;
};

/// Where a chain starts in a coordinate with a flat prior, as in Stan.
inline double flat_start(Rng& rng) { return rng.uniform(-2, 2); }

/// Returns the energy of those coordinates of `x`, and adds its gradient.
double add_prior(const Density& prior, const Vector& x, Index first, Index count, Vector& gradient);

}  // namespace detail

/// What a log density asks for its parameters; see DeclaredPotential. Each call declares some, with
/// their prior, and returns their values. The transform to unconstrained coordinates and its
/// Jacobian are taken care of. Every evaluation must declare the same ones in the same order.
/// The calls throw InputError for a size under 1, or for bounds that leave no room.
class Parameters {
 public:
  Var scalar(std::string_view name, const std::derived_from<Density> auto& prior) {
    return derived(name, next(prior));
  }
  /// Any other prior, such as one that depends on other parameters, is a flat one within `bounds`
  /// here and a term of the log density.
  Var scalar(std::string_view name, Bounds bounds = {});
  /// Independent elements, which are named `name[0]`, `name[1]` and so on.
  VarVector vector(std::string_view name, Index size,
                   const std::derived_from<Density> auto& prior) {
    declare_prior(prior, size);
    return coordinates(name, size, prior);
  }
  VarVector vector(std::string_view name, Index size, Bounds bounds = {});
  /// Positive numbers that sum to 1, with a flat prior.
  VarVector simplex(std::string_view name, Index size);
  /// Rising numbers, with a flat prior.
  VarVector ordered(std::string_view name, Index size);

  /// Adds a function of the parameters to every draw, and returns it.
  Var derived(std::string_view name, const Var& value);
  VarVector derived(std::string_view name, VarVector values);

 private:
  friend class detail::Declared;

  Parameters() = default;

  /// Accounts for the prior of the next `count` coordinates. A trace outlasts the call, so it needs
  /// a copy, which only the prior's own type can make.
  template <class Prior>
  void declare_prior(const Prior& prior, Index count) {
    if (traced_priors_ == nullptr) return add_prior(prior, count);
    if constexpr (std::copy_constructible<Prior>) {
      if (typeid(prior) == typeid(Prior)) return traced_priors_->push_back({count_, count, prior});
    }
    detail::abandon_trace();
  }
  void add_prior(const Density& prior, Index count);
  /// The next one, in the prior's support.
  Var coordinate(const Density& prior, Support support);
  VarVector coordinates(std::string_view name, Index size, const Density& prior);
  Var next(const std::derived_from<Density> auto& prior) {
    declare_prior(prior, 1);
    return coordinate(prior, prior.support());
  }
  Var next(Bounds bounds);

  // The coordinates are read from `x_` if there is one, and else drawn with `rng_` into `drawn_`.
  const Vector* x_ = nullptr;
  const Recording* recording_ = nullptr;
  Rng* rng_ = nullptr;
  std::vector<double> drawn_;
  Index count_ = 0;
  // A declared prior depends on one coordinate, so its slope needs no recording.
  double prior_energy_ = 0;
  Vector* prior_gradient_ = nullptr;
  std::vector<detail::DeclaredPrior>* traced_priors_ = nullptr;  ///< Set during a Trace.
  bool proper_ = true;
  // What is wanted of the parameters and the derived quantities, if anything.
  std::vector<std::string>* names_ = nullptr;
  std::vector<Var>* values_ = nullptr;
};

}  // namespace lapsrl
