#pragma once

#include <optional>

#include <lapsrl/core/linalg.hpp>

namespace lapsrl::detail {

/// Raises the `spreads` of the rows of `data` to the scales that a prior over dynamics should have.
/// One that shrank to the spreads seen so far would never expect anything else.
///
/// A column of `data` is a transition: `inputs` entries, of which `states` are the observation and
/// the rest the action; the observation's change; and perhaps the reward, and whether it ended.
void widen_spreads(const Matrix& data, Index states, Index inputs,
                   std::optional<double> reward_scale, Vector& spreads);

}  // namespace lapsrl::detail
