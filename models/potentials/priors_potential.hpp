#pragma once

#include <string>
#include <vector>

#include <lapsrl/core/distribution.hpp>
#include <lapsrl/samplers/potential.hpp>

namespace lapsrl {

/// A potential whose parameters are independent, each under its own prior. Where that has bounds,
/// the coordinate in x is the parameter's logarithm or logit.
class PriorsPotential : public Potential {
 public:
  /// Names them in posterior draws. Throws InputError unless each gets a name of its own.
  void name_parameters(std::vector<std::string> names);

  Index dimension() const final { return std::ssize(priors_); }
  double prior_energy(const Vector& x, Vector& gradient) const final;
  void draw_prior(Rng& rng, Vector& x) const final;
  void constrain(const Vector& x, std::span<double> parameters) const final;
  Vector constrained(const Vector& x) const;
  std::vector<std::string> constrained_names() const final { return names_; }

 protected:
  /// Throws InputError if there is no prior.
  explicit PriorsPotential(std::vector<Distribution> priors);

  const Distribution& prior(Index i) const { return priors_[i]; }
  const std::vector<Support>& supports() const { return supports_; }
  /// Adds a gradient by the parameters at `x` to one by the coordinates.
  void add_by_coordinates(const Vector& x, const Vector& by_parameters, Vector& gradient) const;

 private:
  std::vector<Distribution> priors_;
  std::vector<Support> supports_;
  std::vector<std::string> names_;
};

}  // namespace lapsrl
