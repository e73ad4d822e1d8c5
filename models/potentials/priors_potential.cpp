#include <set>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/models/potentials/priors_potential.hpp>

namespace lapsrl {

PriorsPotential::PriorsPotential(std::vector<Distribution> priors) : priors_(std::move(priors)) {
  if (priors_.empty()) throw InputError("a potential needs a prior for each of its parameters");
  for (const Distribution& one : priors_) supports_.push_back(one->support());
}

void PriorsPotential::name_parameters(std::vector<std::string> names) {
  if (names.size() != priors_.size() || std::set(names.begin(), names.end()).size() != names.size())
    throw InputError(fmt::format("the {} parameters each need a name of their own", dimension()));
  names_ = std::move(names);
}

double PriorsPotential::prior_energy(const Vector& x, Vector& gradient) const {
  double total = 0;
  for (Index i = 0; i < dimension(); ++i) {
    const Energy energy = priors_[i]->unconstrained_energy(x[i]);
    total += energy.value;
    gradient[i] += energy.slope;
  }
  return total;
}

void PriorsPotential::draw_prior(Rng& rng, Vector& x) const {
  for (Index i = 0; i < dimension(); ++i) x[i] = priors_[i]->draw_unconstrained(rng);
}

void PriorsPotential::constrain(const Vector& x, std::span<double> parameters) const {
  for (Index i = 0; i < dimension(); ++i) parameters[i] = lapsrl::constrain(supports_[i], x[i]);
}

Vector PriorsPotential::constrained(const Vector& x) const {
  Vector parameters(x.size());
  constrain(x, std::span(parameters.data(), parameters.size()));
  return parameters;
}

void PriorsPotential::add_by_coordinates(const Vector& x, const Vector& by_parameters,
                                         Vector& gradient) const {
  for (Index i = 0; i < x.size(); ++i)
    gradient[i] += by_parameters[i] * constrain_slope(supports_[i], x[i]);
}

}  // namespace lapsrl
