#pragma once

// What the samplers' measurements must be when they are loaded. They are saved in a cache, so a
// change to a persist() function needs no migration, only a new `cache_layout` in core/archive.cpp.
// Scratch space is left out, and so is what can be derived with no gradient and no random number.

#include <limits>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/math.hpp>

namespace lapsrl::detail::saved {

inline constexpr double tiny = std::numeric_limits<double>::min();
inline constexpr Range fraction{tiny, 1};
inline constexpr Range rate{0, infinity};
/// Differences of these stay finite.
inline constexpr Range energies{-1e300, 1e300};

template <class Values>
bool all_positive(const Values& values) {
  return (values.array() > 0).all();
}

}  // namespace lapsrl::detail::saved
