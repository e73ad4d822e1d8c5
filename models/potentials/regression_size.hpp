#pragma once

#include <string_view>

#include <fmt/format.h>

#include <lapsrl/core/error.hpp>
#include <lapsrl/core/index.hpp>

namespace lapsrl::detail {

/// Throws InputError if `model` cannot hold `count` linear regressions, each of which keeps square
/// tables of its `weights`. `what` names the things that are counted.
inline void check_regression_size(std::string_view model, std::string_view what, Index count,
                                  Index weights, std::string_view remedy) {
  constexpr double most_entries = 5e7;
  if (static_cast<double>(count) * weights * weights <= most_entries) return;
  throw InputError(fmt::format(
      "{0} cannot hold {2} {1} with {3} weights each: {1} x weights^2 must be at most {4}. {5}",
      model, what, count, weights, most_entries, remedy));
}

}  // namespace lapsrl::detail
