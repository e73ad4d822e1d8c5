#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <lapsrl/models/potentials/data_potential.hpp>

namespace lapsrl {

/// A potential from one observation's log-likelihood and its gradient, for any number of
/// parameters:
///
///   struct Poisson {
///     // Returns the log-likelihood, and adds its derivative by each parameter to `gradient`.
///     double operator()(const Vector& rate, double count, Vector& gradient) const {
///       gradient[0] += count / rate[0] - 1;
///       return count * std::log(rate[0]) - rate[0];
///     }
///   };
///   GradientPotential<Poisson> potential({Gamma()});
///
/// The parameters come in their own ranges: this class applies the transforms and the chain rule.
/// To serve as an arm, `Rule` may also have `double value(const Vector& parameters)`, or with
/// contexts `value(parameters, context)`; see ArmsModel and ContextualArmsModel.
template <class Rule, class Datum = double>
class GradientPotential : public DataPotential<Rule, Datum> {
  static_assert(std::is_invocable_r_v<double, const Rule&, const Vector&, const Datum&, Vector&>,
                "The rule needs `double operator()(const Vector& parameters, const Datum&, "
                "Vector& gradient) const`.");

 public:
  /// Takes a prior for each parameter. `traits` are promises about the posterior.
  explicit GradientPotential(std::vector<Distribution> priors, Rule rule = {},
                             PotentialTraits traits = {})
      : DataPotential<Rule, Datum>(std::move(priors), std::move(rule), traits) {}

  double likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const final {
    const std::vector<Support>& supports = this->supports();
    if (std::ranges::count(supports, Support::real) == x.size()) {
      // With nothing to transform, nothing need be allocated.
      gradient = -gradient;
      const double total = log_likelihood(x, batch, gradient);
      gradient = -gradient;
      return -total;
    }
    Vector slopes = Vector::Zero(x.size());
    const double total = log_likelihood(this->constrained(x), batch, slopes);
    slopes = -slopes;
    this->add_by_coordinates(x, slopes, gradient);
    return -total;
  }

  template <class... Context>
    requires detail::HasValue<Rule, Vector, Context...>
  double value(const Eigen::Ref<const Vector>& parameters, const Context&... context) const {
    return this->rule().value(Vector(parameters), context...);
  }

 private:
  double log_likelihood(const Vector& parameters, const Batch& batch, Vector& gradient) const {
    double total = 0;
    for (const Index k : batch) total += this->rule()(parameters, this->datum(k), gradient);
    return total;
  }
};

}  // namespace lapsrl
