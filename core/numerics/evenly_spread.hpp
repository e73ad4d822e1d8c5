#pragma once

#include <algorithm>
#include <vector>

#include <lapsrl/core/linalg.hpp>

namespace lapsrl::detail {

/// The places from 0 to `count` - 1 or, past `most`, that many of them at equal distances.
inline std::vector<Index> evenly_spread(Index count, Index most) {
  std::vector<Index> places(std::min(count, most));
  for (Index k = 0; k < std::ssize(places); ++k) places[k] = k * count / std::ssize(places);
  return places;
}

}  // namespace lapsrl::detail
