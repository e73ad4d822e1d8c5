#pragma once

#include <optional>

#include <lapsrl/core/space.hpp>

namespace lapsrl::detail {

/// The box that a task ends on leaving, if the data shows one and an end forfeits rewards. A
/// network leaves gaps in such a boundary, and a planner would steer for those, episode after
/// episode.
///
/// `reached` has a column for each step's next observation, and `ends` a 1 where the task ended.
std::optional<Space> find_survival_limits(const Matrix& reached, const Vector& rewards,
                                          const Vector& ends);

}  // namespace lapsrl::detail
