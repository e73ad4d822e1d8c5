#pragma once

#include <lapsrl/core/dynamics.hpp>
#include <lapsrl/core/space.hpp>

namespace lapsrl::detail {

/// Whether a space is a box that lacks some bound.
bool has_open_side(const Space& actions);

/// The action that a search starts from: the middle of a box, or what is nearest to 0 along a
/// coordinate that lacks a bound.
Vector central_action(const Space& box);

/// How far from the central action a search should go along each coordinate. It is half the box's
/// width. Where a bound is lacking, it follows from the push that earns most over the `steps` from
/// `state`, and is 1 only if no push in any coordinate tells of a scale.
Vector action_reaches(const Dynamics& dynamics, const Space& box, const Point& state, Index steps);

}  // namespace lapsrl::detail
