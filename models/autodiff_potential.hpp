#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include <lapsrl/models/dual.hpp>
#include <lapsrl/models/potentials/data_potential.hpp>

namespace lapsrl {

/// A potential whose gradient is derived from one observation's log-likelihood:
///
///   struct Poisson {
///     template <class T>
///     T operator()(const std::array<T, 1>& rate, double count) const {
///       return count * log(rate[0]) - rate[0];
///     }
///   };
///   AutoDiffPotential<Poisson, 1> potential({Gamma()});
///
/// The `count` parameters come in their own ranges, and T is a Dual.
/// The cost grows with `count`: beyond about 20 parameters, use DeclaredPotential.
/// To serve as an arm, `Rule` may also have `double value(const std::array<double, count>&)`, or
/// with contexts `value(parameters, context)`; see ArmsModel and ContextualArmsModel.
template <class Rule, int count, class Datum = double>
class AutoDiffPotential : public DataPotential<Rule, Datum> {
  using Number = Dual<count>;
  static_assert(std::is_invocable_v<const Rule&, const std::array<Number, count>&, const Datum&>,
                "The rule needs `template <class T> T operator()(const std::array<T, count>&, "
                "const Datum&) const`.");

 public:
  /// Takes a prior for each parameter, or one for all, or none for N(0, 1). Throws InputError for
  /// another number. `traits` are promises about the posterior.
  explicit AutoDiffPotential(std::vector<Distribution> priors = {}, Rule rule = {},
                             PotentialTraits traits = {})
      : DataPotential<Rule, Datum>(for_each_parameter(std::move(priors)), std::move(rule), traits) {
  }

  double likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const final {
    std::array<Number, count> parameters;
    for (int i = 0; i < count; ++i) {
      parameters[i].value = lapsrl::constrain(this->supports()[i], x[i]);
      parameters[i].slopes[i] = constrain_slope(this->supports()[i], x[i]);
    }
    Number total;
    for (const Index k : batch) total += this->rule()(std::as_const(parameters), this->datum(k));
    for (int i = 0; i < count; ++i) gradient[i] -= total.slopes[i];
    return -total.value;
  }

  template <class... Context>
    requires detail::HasValue<Rule, std::array<double, count>, Context...>
  double value(const Eigen::Ref<const Vector>& parameters, const Context&... context) const {
    std::array<double, count> own{};
    std::copy_n(parameters.data(), count, own.begin());
    return this->rule().value(own, context...);
  }

 private:
  static std::vector<Distribution> for_each_parameter(std::vector<Distribution> priors) {
    if (priors.size() <= 1)
      priors.assign(count, priors.empty() ? Distribution() : Distribution(priors[0]));
    if (std::ssize(priors) == count) return priors;
    throw InputError("the potential has " + std::to_string(count) + " parameters, but " +
                     std::to_string(priors.size()) + " priors are given");
  }
};

}  // namespace lapsrl
