#pragma once

#include <lapsrl/samplers/adjusted/moves.hpp>

namespace lapsrl::detail {

/// How fast a Sweep forgets.
struct Mixing {
  /// The logarithm of the factor by which one sweep shrinks the correlation with the start.
  double log_decay = -1;
  /// Whether pilot chains from different modes still disagreed at the end.
  bool unmixed = false;
};

/// Tunes `sweep` and measures its mixing on pilot chains that start in different modes. Adds to
/// the landscape any mode that they come upon.
Mixing pilot(const Target& target, Landscape& landscape, Sweep& sweep, Index max_steps, Rng& rng);

/// Whether the data has doubled or halved since a pilot ran on `piloted` observations, or none has.
inline bool outgrows_pilot(Index size, Index piloted) {
  return size >= 2 * piloted || 2 * size <= piloted;
}

}  // namespace lapsrl::detail
