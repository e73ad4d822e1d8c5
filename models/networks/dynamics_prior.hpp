#pragma once

// What a model of dynamics assumes of its task beyond what the network has fitted.

#include <optional>

#include <lapsrl/models/networks/network_scalings.hpp>

namespace lapsrl::detail {

double least_reward_scale(const Eigen::Ref<const Matrix>& actions, const Vector& rewards,
                          bool has_ended, double prize);

/// Raises the `spreads` of the rows of `data` to the scales that a prior over dynamics should have.
/// One that shrank to the spreads seen so far would never expect anything else.
/// The other arguments are those of WidenSpreads.
void widen_spreads(const RowLayout& layout, const Matrix& data, const Outliers& seen,
                   std::optional<double> reward_scale, Vector& spreads);

}  // namespace lapsrl::detail
