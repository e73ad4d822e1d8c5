#pragma once

// Metropolis-Hastings moves whose proposals come from a Landscape. Each leaves the posterior
// exactly invariant, however wrong the landscape is: a bad one only makes the chain slow.

#include <vector>

#include <lapsrl/samplers/measure/landscape.hpp>

namespace lapsrl::detail {

/// Proposes a new point regardless of the old one, from a split Student-t (Geweke, 1989) at each
/// mode. It follows skew, outlasts heavy tails, and goes between modes in any dimension.
class ModeJump {
 public:
  void prepare(const Landscape& landscape);
  /// The index of a mode, with roughly its share.
  Index pick(Rng& rng) const { return weights_.size() == 1 ? 0 : rng.categorical(weights_); }
  /// Overwrites `x` with a draw from the proposal.
  void propose(const Landscape& landscape, Vector& x, Rng& rng);
  bool move(const Target& target, const Landscape& landscape, ChainState& state, Rng& rng);

 private:
  double log_density(const Landscape& landscape, const Vector& x);

  std::vector<double> weights_;
  std::vector<double> log_heights_;
  double dof_ = 5;
  ChainState candidate_;
  Vector offset_;
  Vector z_;
};

/// Moves one coordinate at a time to another mode. A prior that is a mixture in each of d
/// coordinates gives 2^d modes, which no list can hold, but each coordinate has only two.
class CoordinateJumps {
 public:
  void prepare(const Landscape& landscape);
  /// Tries each coordinate once, and swaps of random pairs. Returns the share of coordinates that
  /// left their basin. Requires several modes and coordinates.
  double sweep(const Target& target, ChainState& state, Rng& rng);

 private:
  /// Where some mode has this coordinate, and its width there.
  struct Site {
    double value;
    double width;
  };

  double propose_site(Index j, const ChainState& state, Rng& rng);

  std::vector<std::vector<Site>> sites_;
  ChainState candidate_;
  Vector from_;
  Vector to_;
};

}  // namespace lapsrl::detail
