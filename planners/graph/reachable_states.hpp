#pragma once

#include <vector>

#include <lapsrl/core/space.hpp>
#include <lapsrl/planners/search/rollouts.hpp>

namespace lapsrl::detail {

/// A row for each of the few actions that values are computed for: all discrete ones, or else a
/// box's idle action, its ends along each axis, and some of its corners. An end that a box lacks
/// is as far from the idle action as `reaches` says.
Matrix action_lattice(const Space& actions, const Vector& reaches);

/// Up to `count` states, as rows, spread over all that `actions` can reach from `start`.
/// Short random walks set out again and again from the places that have been seen least, so they
/// also get where one long walk never would. `horizon` sets their length.
Matrix reachable_states(Rollouts& rollouts, const Matrix& actions, const Point& start,
                        Index horizon, Index count, Rng& rng);

/// Appends up to `count` rows to `states`: where random walks of up to `length` steps end, which
/// start at the rows `origins`.
void add_states_around(const std::vector<Index>& origins, Rollouts& rollouts, const Matrix& actions,
                       Index length, Index count, Matrix& states, Rng& rng);

}  // namespace lapsrl::detail
