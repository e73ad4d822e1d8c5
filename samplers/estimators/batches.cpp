#include <algorithm>

#include <lapsrl/samplers/estimators/batches.hpp>

namespace lapsrl::detail {
namespace {

/// Rng::index() from 32 random bits. It draws again where those would have a bias, as they do for
/// any count over 2^32.
Index index_from(std::uint32_t bits, std::uint64_t count, Rng& rng) {
  const std::uint64_t product = bits * count;
  const auto low = static_cast<std::uint32_t>(product);
  if (low < count && low < (std::uint64_t{1} << 32) % count) [[unlikely]]
    return rng.index(static_cast<Index>(count));
  return static_cast<Index>(product >> 32);
}

}  // namespace

// Floyd's algorithm (Bentley and Floyd, 1987). Its marks take a bit for each observation, so they
// stay in the cache where a shuffled list of indices would not.
[[gnu::flatten]] Batch BatchSampler::draw(Index size, Index count, Rng& rng) {
  if (std::ssize(marks_) * 64 < size) marks_.resize(size / 64 + 1);
  chosen_.resize(count);
  const auto word = [this](std::size_t index) -> std::uint64_t& { return marks_[index / 64]; };
  const auto bit = [](std::size_t index) { return std::uint64_t{1} << index % 64; };
  Rng stream = rng;  // The stores cannot change a copy, so it stays in registers.
  const auto choose = [&](Index k, std::uint32_t bits) {
    const Index last = size - count + k;
    Index index = index_from(bits, last + 1, stream);
    if ((word(index) & bit(index)) != 0) [[unlikely]]
      index = last;
    word(index) |= bit(index);
    chosen_[k] = index;
  };
  for (Index k = 0; k < count; k += 2) {
    const std::uint64_t bits = stream();
    choose(k, bits >> 32);
    if (k + 1 < count) choose(k + 1, static_cast<std::uint32_t>(bits));
  }
  rng = stream;
  if (std::ssize(marks_) < 4 * count) {
    std::fill(marks_.begin(), marks_.end(), std::uint64_t{0});
  } else {
    for (const Index index : chosen_) word(index) = 0;
  }
  return Batch(chosen_);
}

}  // namespace lapsrl::detail
