#pragma once

#include <hwy/cache_control.h>

#include <lapsrl/core/index.hpp>

namespace lapsrl::detail {

/// Asks for some values to be brought into the cache. Requires at least one.
inline void prefetch(const double* values, Index count) {
  constexpr Index per_cache_line = 8;
  for (Index j = 0; j < count; j += per_cache_line) hwy::Prefetch(values + j);
  hwy::Prefetch(values + count - 1);
}

}  // namespace lapsrl::detail
