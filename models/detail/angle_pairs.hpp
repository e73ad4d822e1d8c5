#pragma once

#include <vector>

#include <lapsrl/core/network_dynamics.hpp>

namespace lapsrl::detail {

/// The pairs of coordinates that lie on an ellipse around 0, as an angle's cosine and sine do in
/// any units. `observations` has a column for each.
std::vector<AnglePair> find_angle_pairs(const Eigen::Ref<const Matrix>& observations);

}  // namespace lapsrl::detail
