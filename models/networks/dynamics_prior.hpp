#pragma once

// What a model of dynamics assumes of its task beyond what the network has fitted.

#include <optional>

#include <lapsrl/models/networks/network_scalings.hpp>

namespace lapsrl::detail {

/// While the action alone explains the rewards, only costs have been seen. They say nothing of what
/// there is to win, and a prior on their scale would never pay them to find out. So the scale is
/// then `prize` times their spread, unless they are mostly a charge for time, which does pay for a
/// search. Once rewards depend on the state, the least scale is 0. So it is where every step pays
/// the same until the task ends: a drawn prize would only lure the agent to that end.
double least_reward_scale(const Eigen::Ref<const Matrix>& actions, const Vector& rewards,
                          bool has_ended, double prize);

/// Raises the `spreads` of the rows of `data` to the scales that a prior over dynamics should have.
/// One that shrank to the spreads seen so far would never expect anything else.
/// Without a `reward_scale`, rewards get the least one. The other arguments are those of
/// WidenSpreads.
void widen_spreads(const RowLayout& layout, const Matrix& data, const Outliers& seen,
                   std::optional<double> reward_scale, double prize, Vector& spreads);

}  // namespace lapsrl::detail
