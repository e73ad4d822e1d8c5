#pragma once

#include <optional>

#include <lapsrl/samplers/adjusted/metropolis_chain.hpp>
#include <lapsrl/samplers/subsampling/expansion.hpp>

namespace lapsrl::detail {

/// `auto` on any potential that is neither Gaussian nor rugged: a MetropolisChain, which runs on an
/// Expansion's estimate of the likelihood wherever that is cheaper than all the data. A draw
/// forgets its start on a small batch, and takes its last few steps on one that fits its tolerance.
class SubsampledChain {
 public:
  explicit SubsampledChain(const LangevinOptions& options) : chain_(options, true) {}

  void draw(const Langevin& sampler, const Target& target, double tolerance, Vector& x, Rng& rng);
  void persist(Archive& archive, const LangevinOptions& options, Index dimension);

 private:
  /// Returns false if the draw must be made from all the data after all.
  bool draw_from_batch(const Langevin& sampler, const Target& target, double tolerance, Vector& x,
                       Rng& rng);
  /// Keeps a draw from all the data, and expands the likelihood once there are enough of them.
  void collect(const Target& target, const Vector& x);

  MetropolisChain chain_;
  std::optional<Expansion> expansion_;
  Matrix draws_;
  Index collected_ = 0;
  Index collected_size_ = 0;  ///< Of the data, at the first of those draws.
  Index parametrization_ = 0;
  std::uint64_t batches_ = 0;
};

}  // namespace lapsrl::detail
