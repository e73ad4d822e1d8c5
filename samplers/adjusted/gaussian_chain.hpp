#pragma once

#include <cstdint>
#include <optional>

#include <lapsrl/samplers/detail/position.hpp>
#include <lapsrl/samplers/integrators/metropolis.hpp>

namespace lapsrl::detail {

/// `auto` on a potential that says it is Gaussian, where one exponential step is an exact draw.
class GaussianChain {
 public:
  /// Returns false, leaving `x` as it was, if the potential has no curvature or the step's
  /// Metropolis ratio shows that it is not that Gaussian.
  bool draw(const Target& target, double tolerance, Vector& x, Rng& rng);
  void persist(Archive& archive, Index dimension) { position_.persist(archive, dimension); }

 private:
  std::optional<Preconditioner> preconditioner_;
  std::optional<std::uint64_t> revision_;
  Matrix hessian_;
  Vector white_;
  Position position_;
  MetropolisIntegrator integrator_{MetropolisIntegrator::Proposal::exponential};
};

}  // namespace lapsrl::detail
