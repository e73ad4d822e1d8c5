#include <utility>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/samplers/estimators/batches.hpp>

namespace lapsrl::detail {

Batch BatchSampler::draw(Index size, Index count, Rng& rng) {
  if (std::ssize(order_) > size) order_.clear();
  while (std::ssize(order_) < size) order_.push_back(std::ssize(order_));
  // The first steps of a Fisher-Yates shuffle, which is uniform from any order.
  Rng stream = rng;  // The stores cannot change a copy, so it stays in registers.
  for (Index k = 0; k < count; ++k) std::swap(order_[k], order_[k + stream.index(size - k)]);
  rng = stream;
  return Batch(std::span(order_.data(), count));
}

void BatchSampler::persist(Archive& archive) {
  archive("order", order_);
  std::vector<bool> seen(order_.size());
  for (const Index i : order_) {
    archive.require(i < std::ssize(order_) && !seen[i], "the order is no permutation");
    seen[i] = true;
  }
}

}  // namespace lapsrl::detail
