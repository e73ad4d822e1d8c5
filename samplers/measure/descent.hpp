#pragma once

#include <functional>
#include <vector>

#include <lapsrl/samplers/preconditioner.hpp>
#include <lapsrl/samplers/target.hpp>

namespace lapsrl::detail {

/// A draw from the prior where the energy is finite. Starting points, unlike a prior, state no
/// scale, so those are also tried at others. Throws NumericalError if none is found.
ChainState finite_start(const Target& target, Rng& rng);

/// Moves `state`, whose energy is finite, down to a local minimum by L-BFGS, and `frame` from a
/// guess to the curvature there (see measure_frame). Returns false if it gave up while still
/// moving, as it may from far up an exponential wall. It stops, and leaves `frame` unfinished, once
/// the state `is_known`.
bool descend(const Target& target, ChainState& state, Preconditioner& frame, bool dense, Rng& rng,
             const std::function<bool(const ChainState&)>& is_known = {});

/// A point with the curvature there, and Laplace's estimate of the mass around it.
struct Bulk {
  /// A place whose log mass is this far below another's holds none of the posterior.
  static constexpr double negligible = 12;

  ChainState state{};
  Preconditioner frame{};
  double log_mass = -infinity;
  /// False if the energy fell on into a neck, which narrows faster than it deepens.
  bool at_mode = false;
  /// Whether the descent came to rest at a wall, or between some. The frame is then of no use.
  bool walled = false;
};

/// Descends from a draw from the prior to a mode, or else returns where the mass was greatest.
Bulk find_bulk(const Target& target, Rng& rng);

/// As `count` calls of find_bulk(), without the descents that end at the minimum below `known`.
/// Those are cheap, as they go by `metric`, which fits the mass around `known`.
std::vector<Bulk> find_other_bulks(const Target& target, ChainState known,
                                   const Preconditioner& metric, Index count, Rng& rng);

}  // namespace lapsrl::detail
