#include <lapsrl/samplers/estimators/batches.hpp>

namespace lapsrl::detail {

// Floyd's algorithm (Bentley and Floyd, 1987). Its marks take a byte for each observation, so they
// stay in the cache where a shuffled list of indices would not.
Batch BatchSampler::draw(Index size, Index count, Rng& rng) {
  if (std::ssize(marks_) < size) marks_.resize(size);
  chosen_.resize(count);
  Rng stream = rng;  // The stores cannot change a copy, so it stays in registers.
  Index range = size - count;
  for (Index& index : chosen_) {
    const Index drawn = stream.index(range + 1);
    index = marks_[drawn] == Mark::free ? drawn : range;
    marks_[index] = Mark::taken;
    ++range;
  }
  for (const Index index : chosen_) marks_[index] = Mark::free;
  rng = stream;
  return Batch(chosen_);
}

}  // namespace lapsrl::detail
