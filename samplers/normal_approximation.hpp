#pragma once

#include <lapsrl/core/options.hpp>
#include <lapsrl/samplers/follows_data.hpp>

namespace lapsrl {

/// Draws from a Gaussian that follows the posterior as data arrives. It runs no chain, so it is
/// fast, and wrong by as much as the posterior is not Gaussian. It matches moments on a potential
/// with LinearScores, and uses Laplace's method on any other.
class NormalApproximation final : public Sampler, public FollowsData {
 public:
  SamplerReport draw(const Potential& potential, double tolerance, Chain& chain,
                     Rng& rng) const override;
  bool uses_tolerance() const override { return false; }
  void persist(Archive& archive, Chain& chain) const override;

  bool follows(bool /*cold*/) const override { return true; }
  const ScoreGaussian* follow(const Potential& potential, Chain& chain) const override;
  bool draws_gaussian() const override { return true; }
};

}  // namespace lapsrl
