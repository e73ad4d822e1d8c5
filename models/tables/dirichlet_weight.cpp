#include <cmath>

#include <lapsrl/models/tables/dirichlet_weight.hpp>

namespace lapsrl::detail {

double DirichletWeight::prior_energy(const Vector& x, Vector& gradient) const {
  const double weight = std::exp(x[0]);
  gradient[0] += weight - 1;
  return weight - x[0];
}

double DirichletWeight::likelihood_energy(const Vector& x, const Batch& batch,
                                          Vector& gradient) const {
  const auto count = static_cast<double>(batch.size());
  gradient[0] -= count;
  return -count * x[0];
}

bool DirichletWeight::curvature(const Vector& x, Matrix& hessian) const {
  hessian(0, 0) = std::exp(x[0]);
  return true;
}

}  // namespace lapsrl::detail
