#pragma once

#include <optional>

#include <lapsrl/samplers/langevin_options.hpp>
#include <lapsrl/samplers/sampler.hpp>

namespace lapsrl {

struct NutsOptions {
  std::optional<Preconditioning> preconditioner{};
  Index max_steps = 1000;

  void fields(auto& field) {
    field("preconditioner", preconditioner,
          "The form of the mass matrix. Default: diagonal with corrections of low rank, or dense "
          "where those are not enough.");
    field("max_steps", max_steps, limits::steps,
          "The most trajectories of a draw. Past it, the sampler warns.");
  }
};

/// The no-U-turn sampler, with steps that adapt to the local curvature and a metric that is fitted
/// to draws and gradients. It is what AutoSampler does far from a Gaussian, with no search for
/// modes and no jumps between them. A draw takes as many trajectories as its tolerance needs.
class Nuts final : public Sampler, public WithOptions<NutsOptions> {
 public:
  using WithOptions::WithOptions;

  SamplerReport draw(const Potential& potential, double tolerance, Chain& chain,
                     Rng& rng) const override;
  bool may_refuse() const override { return true; }
  /// Throws InputError for a network, whose warm-up would take hours and measure nothing.
  void check(const Potential& potential, double tolerance) const override;
  void persist(Archive& archive, Chain& chain) const override;
};

}  // namespace lapsrl
