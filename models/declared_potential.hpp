#pragma once

#include <concepts>
#include <string>
#include <utility>
#include <vector>

#include <lapsrl/models/autodiff/parameters.hpp>
#include <lapsrl/models/potentials/data_potential.hpp>
#include <lapsrl/samplers/abilities/compilable.hpp>

namespace lapsrl {

namespace detail {

/// A potential from a function of Parameters. Its prior is the declared one. All that the function
/// returns is its likelihood, of which each of size() observations has an equal share.
class Declared : public Potential, public Compilable {
 public:
  Index dimension() const final { return dimension_; }
  Index constrained_size() const final { return std::ssize(names_); }
  std::vector<std::string> constrained_names() const final { return names_; }
  void constrain(const Vector& x, std::span<double> parameters) const override;

  double prior_energy(const Vector& x, Vector& gradient) const final;
  double likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const final;
  double weighted_energy(const Vector& x, const Batch& batch, double weight,
                         Vector& gradient) const final;
  void draw_prior(Rng& rng, Vector& x) const final;
  bool starting_point(Rng& rng, Vector& x) const final;
  std::unique_ptr<Potential> compiled(Rng& rng) const final;

 protected:
  virtual Var log_density(Parameters& parameters) const = 0;
  /// Learns the parameters from one evaluation. The most derived constructor calls it. Throws
  /// InputError if there is none, or two have one name.
  void declare();

 private:
  class Compiled;

  /// Adds the gradient of the `prior`, if it is wanted, and of this multiple of the likelihood.
  virtual double energy(const Vector& x, bool prior, double likelihood, Vector& gradient) const;
  double share(const Batch& batch) const;
  virtual void draw(Rng& rng, Vector& x) const;

  Index dimension_ = 0;
  bool proper_ = true;
  std::vector<std::string> names_;
};

}  // namespace detail

/// A potential from one function that declares its parameters and returns the rest of the log
/// density. The gradient is derived in reverse mode:
///
///   DeclaredPotential potential([&](Parameters& p) {
///     const Var mean = p.scalar("mean");  // Flat.
///     const Var spread = p.scalar("spread", HalfCauchy());
///     Var total;
///     for (const double y : data) total += log_gaussian(y, mean, spread);
///     return total;
///   });
///
/// run_sampling() traces the function once and replays it on whole vectors, where it can. Samplers
/// keep their measurements too, so data that it captures must not change. For data that grows, the
/// rule takes a `const std::vector<Datum>&` too, which add() fills. To serve as an arm it may
/// have `value`, as for GradientPotential, which is given the derived quantities as well.
template <class Rule, class Datum = double>
class DeclaredPotential final : public detail::Declared {
  static constexpr bool takes_data =
      std::is_invocable_r_v<Var, const Rule&, Parameters&, const std::vector<Datum>&>;
  static_assert(takes_data || std::is_invocable_r_v<Var, const Rule&, Parameters&>,
                "The rule needs `Var operator()(Parameters&) const`, or the same with a second "
                "argument `const std::vector<Datum>&`.");

 public:
  /// `traits` are promises about the posterior. Throws InputError if the rule declares no
  /// parameter, or uses a name twice.
  explicit DeclaredPotential(Rule rule = {}, PotentialTraits traits = {})
      : rule_(std::move(rule)), traits_(traits) {
    traits_.append_only = false;  // Every share changes with each observation.
    declare();
  }

  void add(Datum datum)
    requires takes_data
  {
    data_.push_back(std::move(datum));
  }
  void add(const Observation& context, double reward)
    requires takes_data && std::same_as<Datum, ContextReward>
  {
    add({context, reward});
  }

  /// One more than the data, as the rule may hold a joint prior.
  Index size() const override { return 1 + std::ssize(data_); }
  PotentialTraits traits() const override { return traits_; }

  template <class... Context>
    requires detail::HasValue<Rule, Vector, Context...>
  double value(const Eigen::Ref<const Vector>& parameters, const Context&... context) const {
    return rule_.value(Vector(parameters), context...);
  }

 private:
  Var log_density(Parameters& parameters) const override {
    if constexpr (takes_data) {
      return rule_(parameters, data_);
    } else {
      return rule_(parameters);
    }
  }

  Rule rule_;
  PotentialTraits traits_;
  std::vector<Datum> data_;
};

}  // namespace lapsrl
