#pragma once

#include <optional>

#include <lapsrl/samplers/adjusted/adjusted_chain.hpp>
#include <lapsrl/samplers/langevin.hpp>
#include <lapsrl/samplers/subsampling/expansion.hpp>

namespace lapsrl::detail {

/// `auto` on any potential that is neither Gaussian nor a network's: an AdjustedChain, which runs
/// on an Expansion's estimate of the likelihood wherever that is cheaper than all the data. A draw
/// forgets its start on a small batch, and takes its last few steps on one that fits its tolerance.
class SubsampledChain {
 public:
  static constexpr std::string_view name = "general";

  explicit SubsampledChain(const Langevin& sampler)
      : chain_(chain_settings(sampler, ChainSettings::Moves::any)),
        subsamples_(*sampler.options().subsample) {}

  void draw(const Langevin& sampler, const Target& target, double tolerance, Chain& chain,
            Rng& rng);
  void persist(Archive& archive, const Langevin& sampler, Index dimension);

 private:
  /// Returns false if the draw must be made from all the data after all. `is_unchanged` says
  /// that the potential is that of the last draw.
  bool draw_from_batch(const Target& target, bool is_unchanged, double tolerance, Vector& x,
                       Rng& rng);
  /// Keeps a draw from all the data, and expands the likelihood once there are enough of them.
  void collect(const Target& target, const Vector& x);

  AdjustedChain chain_;
  bool subsamples_;
  std::optional<Expansion> expansion_;
  Matrix draws_;
  Index collected_ = 0;
  Index collected_size_ = 0;  ///< Of the data, at the first of those draws.
  Index parametrization_ = 0;
  std::uint64_t batches_ = 0;
  std::uint64_t revision_ = 0;
  bool has_declined_ = false;  ///< A batch was too dear on the unchanged potential.
};

}  // namespace lapsrl::detail
