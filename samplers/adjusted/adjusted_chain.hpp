#pragma once

#include <lapsrl/samplers/adjusted/monitor.hpp>
#include <lapsrl/samplers/adjusted/warm_up.hpp>
#include <lapsrl/samplers/chains/position.hpp>

namespace lapsrl::detail {

/// A chain that leaves the posterior invariant, under the adaptive schedule. It has no bias, so
/// only its length is to be chosen, and that comes from its measured autocorrelation.
class AdjustedChain {
 public:
  explicit AdjustedChain(const ChainSettings& settings)
      : settings_(settings), landscape_(settings.preconditioner, settings.searches) {}

  void draw(const Target& target, double tolerance, Vector& x, Rng& rng);
  void persist(Archive& archive, Index dimension);

  /// Before the first draw: takes over the tuning of another chain on the same target. It still
  /// looks for modes that the other has missed, and where it finds one, keeps its own warm-up.
  void share_warm_up(const AdjustedChain& sibling, const Target& target, Rng& rng);

  /// Goes on from the last draw, which is within the KL divergence `from` of this target, until it
  /// is within `tolerance`. The target must be so like the last that what was measured still holds.
  void refine(const Target& target, double from, double tolerance, Vector& x, Rng& rng);

  /// It has no modes where they are of no use.
  const Landscape& landscape() const { return landscape_; }
  /// The one rule for when a changed posterior gets a new warm-up.
  bool is_outdated(const Target& target) const;

 private:
  /// Carries the tuning over a change of the posterior, or returns false if it needs a new warm-up.
  bool keep_tuning(const Target& target, Rng& rng);
  void forget();
  /// Whether a search of its own finds one mode, which is the sibling's.
  bool finds_same_mode(const AdjustedChain& sibling, const Target& target, Rng& rng);
  void measure(const Target& target, Rng& rng);
  /// Makes `x` the chain's last state, unless it is plausible beside it.
  void replace_if_far(const Target& target, Vector& x);

  ChainSettings settings_;
  Landscape landscape_;
  Transition transition_;
  Position position_;
  std::optional<Tuning> tuning_;
  Performance performance_;
  Survey survey_;
  Monitor monitor_;
  std::uint64_t revision_ = 0;

  // The posterior at the last warm-up.
  Index size_ = 0;
  Index modes_ = 0;
  double flattest_ = 1;
};

/// `mala` under the adaptive schedule.
class MalaChain {
 public:
  static constexpr std::string_view name = "mala";

  explicit MalaChain(const Langevin& sampler)
      : chain_(chain_settings(sampler, ChainSettings::Moves::langevin)) {}

  void draw(const Langevin& /*sampler*/, const Target& target, double tolerance, Chain& chain,
            Rng& rng) {
    chain_.draw(target, tolerance, chain.position, rng);
  }
  void persist(Archive& archive, const Langevin& /*sampler*/, Index dimension) {
    chain_.persist(archive, dimension);
  }

 private:
  AdjustedChain chain_;
};

}  // namespace lapsrl::detail
