#pragma once

// What a model of dynamics assumes of its task beyond what the network has fitted.

#include <optional>

#include <lapsrl/core/space.hpp>
#include <lapsrl/models/networks/network_scalings.hpp>

namespace lapsrl::detail {

/// Raises the `spreads` of the rows of `data` to the scales that a prior over dynamics should have.
/// One that shrank to the spreads seen so far would never expect anything else.
/// The other arguments are those of WidenSpreads.
void widen_spreads(const RowLayout& layout, const Matrix& data, const Outliers& seen,
                   std::optional<double> reward_scale, Vector& spreads);

/// The box that a task ends on leaving, if the data shows one and an end forfeits rewards. A
/// network leaves gaps in such a boundary, and a planner would steer for those, episode after
/// episode.
///
/// `reached` has a column for each step's next observation, and `ends` a 1 where the task ended.
std::optional<Space> find_survival_limits(const Matrix& reached, const Vector& rewards,
                                          const Vector& ends);

}  // namespace lapsrl::detail
