#pragma once

#include <cmath>

#include <lapsrl/experiment/statistics.hpp>

#include "tests/support/checks.hpp"

namespace lapsrl::testing {

using Average = RunningMean;

}  // namespace lapsrl::testing

/// Checks that an Average is within four standard errors, and rounding, of `expected`.
#define CHECK_MEAN(average, expected)    \
  CHECK_NEAR((average).mean(), expected, \
             4 * (average).standard_error() + 1e-12 * std::abs(expected))
