#pragma once

#include <optional>

#include <lapsrl/samplers/adjusted/jumps.hpp>
#include <lapsrl/samplers/adjusted/trajectory.hpp>
#include <lapsrl/samplers/integrators.hpp>

namespace lapsrl::detail {

/// What a Transition does. A warm-up chooses it.
struct Tuning {
  enum class Move { euler, exponential, trajectory, isokinetic, slice };

  Move move = Move::euler;
  double step = 1;
  /// Fitted to draws. Without it, each move takes the curvature of some mode.
  std::optional<Preconditioner> metric{};
  bool mode_jumps = false;
  bool coordinate_jumps = false;

  bool has_momentum() const { return move == Move::trajectory || move == Move::isokinetic; }
  void persist(Archive& archive, Index dimension);
};

/// One step of an adjusted chain: jumps between modes, and then a local move.
/// Each leaves the posterior exactly invariant, so bad tuning only makes the chain slow.
class Transition {
 public:
  struct Result {
    Outcome local;
    bool jumped = false;
    double crossed = 0;  ///< The share of coordinates that went to another mode by themselves.
  };

  /// Call after each change of the landscape.
  void prepare(const Landscape& landscape);
  Result run(const Target& target, const Landscape& landscape, const Tuning& tuning,
             ChainState& state, Rng& rng);
  /// Brings a state that is no draw from this posterior to one of its modes. It takes a mode jump
  /// with no Metropolis test, which would hold it on any ledge that the proposal covers thinly.
  void enter(const Target& target, const Landscape& landscape, const Tuning& tuning,
             ChainState& state, Rng& rng);

 private:
  ModeJump mode_jump_;
  CoordinateJumps coordinate_jumps_;
  MetropolisIntegrator euler_{MetropolisIntegrator::Proposal::euler};
  MetropolisIntegrator exponential_{MetropolisIntegrator::Proposal::exponential};
  std::optional<Trajectory> trajectory_;
};

}  // namespace lapsrl::detail
