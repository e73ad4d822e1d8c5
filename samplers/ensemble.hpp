#pragma once

#include <lapsrl/core/options.hpp>
#include <lapsrl/samplers/sampler.hpp>

namespace lapsrl {

struct EnsembleOptions {
  Index members = 10;
  bool bootstrap = true;

  void fields(auto& field) {
    field("members", members, Range{1, 1000},
          "How many estimates are kept. A draw is one of them.");
    field("bootstrap", bootstrap,
          "Each member gives each observation a random weight of 0 or 2, instead of 1.");
  }
};

/// Ensemble sampling (Lu and Van Roy, 2017) with randomised priors (Osband, Aslanides and Cassirer,
/// 2018). A member is the mode under its own resample of the data and its own prior, which is the
/// potential's, moved at random by as much as its own spread. A member is fitted only when it is
/// drawn: from where it last was, or after a cold start from the prior. It is a baseline, whose
/// draws are not the posterior's at any tolerance.
class Ensemble final : public Sampler, public WithOptions<EnsembleOptions> {
 public:
  using WithOptions::WithOptions;

  SamplerReport draw(const Potential& potential, double tolerance, Chain& chain,
                     Rng& rng) const override;
  bool uses_tolerance() const override { return false; }
  void persist(Archive& archive, Chain& chain) const override;
};

}  // namespace lapsrl
