#pragma once

// What a model of dynamics assumes of its task beyond what the network has fitted.

#include <optional>

#include <lapsrl/core/space.hpp>

namespace lapsrl::detail {

/// Raises the `spreads` of the rows of `data` to the scales that a prior over dynamics should have.
/// One that shrank to the spreads seen so far would never expect anything else.
///
/// A column of `data` is a transition: `inputs` entries, of which `states` are the observation and
/// the rest the action; the observation's change; and perhaps the reward, and whether it ended.
void widen_spreads(const Matrix& data, Index states, Index inputs,
                   std::optional<double> reward_scale, Vector& spreads);

/// The box that a task ends on leaving, if the data shows one and an end forfeits rewards. A
/// network leaves gaps in such a boundary, and a planner would steer for those, episode after
/// episode.
///
/// `reached` has a column for each step's next observation, and `ends` a 1 where the task ended.
std::optional<Space> find_survival_limits(const Matrix& reached, const Vector& rewards,
                                          const Vector& ends);

}  // namespace lapsrl::detail
