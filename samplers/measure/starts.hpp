#pragma once

#include <array>
#include <vector>

#include <lapsrl/samplers/measure/mode.hpp>

namespace lapsrl::detail {

/// Where to start looking for modes. Four kinds of start take turns, as each finds modes that the
/// others miss:
///   - draws from the prior, for its heavy components;
///   - draws from the prior that lie far from each other, for its rare components;
///   - draws from the posterior under a broad Gaussian prior, for where the data points;
///   - wide jumps from the known modes, for their neighbours.
class Starts {
 public:
  /// Only to be loaded into.
  Starts() = default;
  Starts(const Potential& potential, Rng& rng);

  /// Begins a search on new data.
  void prepare(const Target& target, bool dense, Rng& rng);
  /// Start number `k` of that search. Requires a mode.
  Vector at(Index k, const Potential& potential, const std::vector<Mode>& modes, Rng& rng) const;

  void persist(Archive& archive, Index dimension);

 private:
  std::vector<Vector> far_apart_;
  Vector center_;  ///< The broad prior.
  Vector spread_;
  /// The posterior's mode and the frame there, under that prior and under a far broader one, which
  /// lets the data overrule a heavy-tailed prior.
  std::array<ChainState, 2> favoured_;
  std::array<Preconditioner, 2> favoured_frames_;
};

/// Two points on opposite sides of `mode` and far outside its basin. Starting points, unlike a
/// prior, do not say how far away other modes may be, so this takes its scale from the mode.
std::array<Vector, 2> distant_starts(const Target& target, const Mode& mode, Rng& rng);

/// A point from the prior, round a known mode at any scale, or on the line through two of them.
Vector random_lookout(const Potential& potential, const std::vector<Mode>& modes, Rng& rng);

}  // namespace lapsrl::detail
