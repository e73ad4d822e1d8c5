#pragma once

// Metropolis-Hastings moves whose proposals come from a Landscape. Each leaves the posterior
// exactly invariant, however wrong the landscape is: a bad one only makes the chain slow.

#include <vector>

#include <lapsrl/samplers/integrators.hpp>
#include <lapsrl/samplers/measure/landscape.hpp>

namespace lapsrl::detail {

struct Tally {
  Index tried = 0;
  Index taken = 0;

  bool record(bool success) {
    ++tried;
    taken += success ? 1 : 0;
    return success;
  }
  double rate() const {
    return static_cast<double>(taken) / static_cast<double>(std::max<Index>(tried, 1));
  }
};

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
  /// Tries each coordinate once, and swaps of random pairs. `crossings` counts the moves of more
  /// than a basin's width.
  void sweep(const Target& target, ChainState& state, Tally& crossings, Rng& rng);

 private:
  /// Where some mode has this coordinate, and its width there.
  struct Site {
    double value;
    double width;
  };

  double propose_site(Index j, const ChainState& state, Rng& rng);
  double propose_exchange(const Potential& potential, Index j, const ChainState& state);

  std::vector<std::vector<Site>> sites_;
  ChainState candidate_;
  Vector donor_;
  Vector scratch_;
};

/// One step of an adjusted chain: a Langevin move and, if it has jumps, the two above.
class Sweep {
 public:
  static constexpr Index longest_trajectory = 32;

  explicit Sweep(bool jumps)
      : jumps_(jumps),
        integrator_(jumps ? MetropolisIntegrator::Proposal::exponential
                          : MetropolisIntegrator::Proposal::euler) {}

  /// Call after each change of the landscape.
  void prepare(const Landscape& landscape);
  /// Brings a state that is no draw from this posterior to where sweeps forget as fast as the pilot
  /// measured. It takes a mode jump with no Metropolis test, which would hold it on any ledge that
  /// the proposal covers thinly, however little mass lies there.
  void enter(const Target& target, const Landscape& landscape, ChainState& state, Rng& rng);
  /// Returns whether the state moved.
  bool run(const Target& target, const Landscape& landscape, ChainState& state, Rng& rng);

  // Tuning, for the pilot alone.

  void restart_tuning(Index dimension);
  /// Makes each Langevin move a trajectory of up to `longest` steps.
  void use_trajectories(Index longest) { longest_ = longest; }
  /// Adjusts the step to the acceptance since the last call, and returns whether it was settled.
  bool tune_step();
  /// Drops the jumps that the pilot showed to be of no use.
  void drop_idle_jumps(const Landscape& landscape);

  /// Its tuning. After a load, call prepare().
  void persist(Archive& archive);

  bool has_jumps() const { return jumps_; }
  double step() const { return step_; }
  Index longest() const { return longest_; }
  double langevin_rate() const { return langevin_.rate(); }
  double mode_jump_rate() const { return mode_jumps_.rate(); }
  double crossing_rate() const { return crossings_.rate(); }

 private:
  bool jumps_;
  bool use_mode_jump_ = true;
  double step_ = 1;
  Index longest_ = 1;
  MetropolisIntegrator integrator_;
  ModeJump mode_jump_;
  CoordinateJumps coordinate_jumps_;
  Tally langevin_;
  Tally mode_jumps_;
  Tally crossings_;
};

}  // namespace lapsrl::detail
