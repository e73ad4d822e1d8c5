#pragma once

#include <vector>

#include <lapsrl/samplers/target.hpp>

namespace lapsrl::detail {

/// Draws batches without replacement, at a cost in proportion to the batch.
class BatchSampler {
 public:
  /// `count` of the indices below `size`. It lasts until the next call.
  Batch draw(Index size, Index count, Rng& rng);
  /// The order that earlier batches left, on which the next depend.
  void persist(Archive& archive);

 private:
  std::vector<Index> order_;
};

/// The batches of one chain, with the papers' B and m.
struct Batches {
  Index size = 1;
  Index inner_steps = 1;
  BatchSampler sampler{};

  Batch next(const Target& target, Rng& rng) { return sampler.draw(target.size(), size, rng); }
};

}  // namespace lapsrl::detail
