#pragma once

#include <algorithm>
#include <vector>

#include <lapsrl/core/linalg.hpp>
#include <lapsrl/core/random.hpp>

namespace lapsrl::detail {

/// The places from 0 to `count` - 1 or, past `most`, that many of them at equal distances.
inline std::vector<Index> evenly_spread(Index count, Index most) {
  std::vector<Index> places(std::min(count, most));
  for (Index k = 0; k < std::ssize(places); ++k) places[k] = k * count / std::ssize(places);
  return places;
}

/// The same, with each moved at random towards the next, as equal distances could meet every
/// episode at the same step. They depend on the arguments alone.
inline std::vector<Index> loosely_spread(Index count, Index most) {
  std::vector<Index> places = evenly_spread(count, most);
  Rng rng(count);
  for (Index& place : places) place += rng.index(count / std::ssize(places));
  return places;
}

}  // namespace lapsrl::detail
