#pragma once

#include <cmath>
#include <span>
#include <string_view>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <lapsrl/core/error.hpp>
#include <lapsrl/core/linalg.hpp>

namespace lapsrl::detail {

/// `value`, which `what` gave at `x`. Throws NumericalError if it is not finite.
inline double require_finite(double value, std::string_view what, const Vector& x) {
  if (std::isfinite(value)) return value;
  const std::span shown(x.data(), std::min<Index>(x.size(), 10));
  throw NumericalError(fmt::format("{} is {} at x = [{}{}]", what,
                                   std::isnan(value) ? "NaN" : "infinite", fmt::join(shown, ", "),
                                   std::ssize(shown) < x.size() ? ", ..." : ""));
}

}  // namespace lapsrl::detail
