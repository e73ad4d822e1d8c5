#pragma once

#include <lapsrl/samplers/adjusted/pilot.hpp>
#include <lapsrl/samplers/detail/position.hpp>
#include <lapsrl/samplers/langevin.hpp>

namespace lapsrl::detail {

/// A Metropolis-adjusted chain under the adaptive schedule. It has no bias, so only its length is
/// to be chosen, and that comes from the autocorrelation of pilot chains.
class MetropolisChain {
 public:
  /// With `jumps` this is `auto`, and without them MALA.
  MetropolisChain(const LangevinOptions& options, bool jumps)
      : landscape_(options.preconditioner, *options.searches), sweep_(jumps) {}

  void draw(const Langevin& sampler, const Target& target, double tolerance, Vector& x, Rng& rng);
  void persist(Archive& archive, const LangevinOptions& options, Index dimension);

  /// Goes on from the last draw, which is within the KL divergence `from` of this target, until it
  /// is within `tolerance`. The target must be so like the last that what was measured still holds.
  void refine(const Langevin& sampler, const Target& target, double from, double tolerance,
              Vector& x, Rng& rng);

  const Landscape& landscape() const { return landscape_; }
  /// Requires a mode.
  bool needs_pilot(const Target& target) const;

 private:
  void run_pilot(const Target& target, Index max_steps, Rng& rng);

  Landscape landscape_;
  Sweep sweep_;
  Position position_;
  Mixing mixing_;
  Index piloted_size_ = 0;
  std::size_t piloted_modes_ = 0;
  double piloted_flattest_ = 1;
};

}  // namespace lapsrl::detail
