#pragma once

#include <lapsrl/core/options.hpp>
#include <lapsrl/samplers/abilities/incremental.hpp>

namespace lapsrl {

struct NormalApproximationOptions {
  double spread = 1;

  void fields(auto& field) {
    field("spread", spread, Range{1e-3, 1e3},
          "Multiplies the Gaussian's standard deviations. Below 1 an agent explores less, which "
          "helps when most weights will never have much data.");
  }
};

/// Draws from a Gaussian that is fitted to the posterior as data arrives. It runs no chain, so it
/// is fast, and wrong by as much as the posterior is not Gaussian. It matches moments on a
/// potential with LinearScores, and uses Laplace's method on any other.
class NormalApproximation final : public Sampler,
                                  public Incremental,
                                  public WithOptions<NormalApproximationOptions> {
 public:
  using WithOptions::WithOptions;

  SamplerReport draw(const Potential& potential, double tolerance, Chain& chain,
                     Rng& rng) const override;
  bool uses_tolerance() const override { return false; }
  void persist(Archive& archive, Chain& chain) const override;

 private:
  bool is_incremental(bool /*cold*/) const override { return true; }
  const ScoreGaussian* update(const Potential& potential, Chain& chain) const override;
  const ScoreGaussian* approximation(const Chain& chain) const override;
  std::optional<double> gaussian_spread() const override { return options().spread; }
};

}  // namespace lapsrl
