#pragma once

#include <lapsrl/samplers/preconditioner.hpp>
#include <lapsrl/samplers/target.hpp>

namespace lapsrl::detail {

/// A point of phase space. `gradient` and `momentum` are in the metric's coordinates.
struct Phase {
  ChainState state;
  Vector gradient;
  Vector momentum;
  double error = 0;  ///< Its weight is exp(-error) times that of the trajectory's start.

  // Only an isokinetic path sets these. They spare a kick most of its work.
  double steepness = 0;  ///< The length of `gradient`.
  double cosine = 0;     ///< Of the angle from `momentum` to the way downhill.
  double turn = 0;       ///< Of the kick that led here.
  double kept = 1;       ///< exp(-turn).
};

/// How the gradient changes the momentum.
enum class Mechanics {
  hamiltonian,
  /// It only turns it, so the path is not held to one level of the total energy (Robnik,
  /// Cohn-Gordon and Seljak, 2025). Requires at least two dimensions.
  isokinetic,
};

/// Reversible steps that adapt to the local curvature, as in WALNUTS (Bou-Rabee, Carpenter, Kleppe
/// and Liu, 2025).
class Leapfrog {
 public:
  /// Makes `start` the state with a new momentum. `target` and `metric` must outlast the
  /// trajectory.
  void launch(const Target& target, const Preconditioner& metric, Mechanics mechanics,
              const ChainState& state, Phase& start, Rng& rng);
  /// Moves `tip` on by `time`, which may be negative. Returns false, and leaves it, if no step
  /// there is accurate and reversible.
  bool advance(Phase& tip, double time);

  /// Whether the last step met a place too steep for its finest division.
  bool diverged() const { return diverged_; }
  /// The mean of exp(-|error|) of the steps since the launch, before any was divided.
  double step_acceptance() const { return acceptances_ / static_cast<double>(steps_); }

 private:
  enum class Leap { accurate, inaccurate, blocked };
  /// A kick shrinks volumes of phase space by the factor (rest exp(turn))^(dimension - 1).
  struct Shrinkage {
    double turn = 0;
    double rest = 1;
  };

  /// Takes in the gradient of its state.
  void whiten_gradient(Phase& point) const;
  double kinetic_energy(const Phase& point) const;
  Leap leap(const Phase& from, double time, int level, Phase& to);
  /// Sets the momentum of `to`, which may be `from`.
  Shrinkage kick(const Phase& from, double time, Phase& to) const;

  const Target* target_ = nullptr;
  const Preconditioner* metric_ = nullptr;
  Mechanics mechanics_ = Mechanics::hamiltonian;
  double speed_ = 0;  ///< The length of an isokinetic momentum.
  Phase ahead_;
  Phase back_;
  Vector move_;
  bool diverged_ = false;
  double acceptances_ = 0;
  Index steps_ = 0;
};

}  // namespace lapsrl::detail
