#pragma once

#include <cstdint>
#include <vector>

#include <lapsrl/samplers/target.hpp>

namespace lapsrl::detail {

/// Draws batches without replacement, at a cost in proportion to the batch.
class BatchSampler {
 public:
  /// `count` of the indices below `size`. Every set is as likely, but not every order. It lasts
  /// until the next call.
  Batch draw(Index size, Index count, Rng& rng);

 private:
  std::vector<Index> chosen_;
  std::vector<std::uint64_t> marks_;  ///< All 0 between calls.
};

/// The batches of one chain, with the papers' B and m.
struct Batches {
  Index size = 1;
  Index inner_steps = 1;
  BatchSampler sampler{};

  Batch next(const Target& target, Rng& rng) { return sampler.draw(target.size(), size, rng); }
};

}  // namespace lapsrl::detail
