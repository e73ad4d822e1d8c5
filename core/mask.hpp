#pragma once

#include <vector>

#include <lapsrl/core/space.hpp>

namespace lapsrl {

/// Whether each discrete action is allowed in one step. An empty mask allows every action.
using Mask = std::vector<bool>;
/// A row for each of many masks, or none to allow every action.
using Masks = Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic>;

/// Throws InputError unless the mask is empty, or has an entry for each action and allows one.
void check_mask(const Mask& mask, const Space& actions);

inline bool allows(const Mask& mask, const Action& action) {
  return mask.empty() || mask[action.index()];
}

/// `values`, with minus infinity for each action that is not allowed.
Vector masked(Vector values, const Mask& mask);

/// Space::sample(), among the actions that are allowed.
Action sample_within(const Space& actions, const Mask& mask, Rng& rng);

}  // namespace lapsrl
