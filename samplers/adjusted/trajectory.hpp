#pragma once

#include <array>

#include <lapsrl/samplers/adjusted/leapfrog.hpp>

namespace lapsrl::detail {

/// What became of a move.
struct Outcome {
  bool moved = false;
  bool divergent = false;  ///< It met a place too steep for the smallest step.
  double acceptance = 0;   ///< From 0 to 1: what the step size is tuned by.
};

/// Transitions of many steps, which are `step` long in the coordinates of `metric`. It holds only
/// scratch space.
class Trajectory {
 public:
  /// The no-U-turn sampler with multinomial sampling (Hoffman and Gelman, 2014; Betancourt, 2017).
  Outcome run(const Target& target, const Preconditioner& metric, double step, ChainState& state,
              Rng& rng);
  /// An isokinetic path of a length that suits N(0, I), and a Metropolis test of its end. No
  /// gradient is spent on finding a U-turn. Requires at least two dimensions.
  Outcome isokinetic_path(const Target& target, const Preconditioner& metric, double step,
                          ChainState& state, Rng& rng);

 private:
  /// A trajectory has at most 2^deepest steps, as in Stan.
  static constexpr int deepest = 10;

  /// Consecutive points of a trajectory, and one of them, drawn by weight.
  struct Span {
    Vector first_momentum;
    Vector last_momentum;
    Vector momentum_sum;
    ChainState sample;
    double log_weight = 0;
  };

  Outcome finish(const Target& target, bool moved, double acceptance) const;
  bool grow(Phase& tip, double time, int depth, Span& span, Rng& rng);
  static void begin(Span& span, const Phase& point);
  static bool join(Span& span, Span& next, double log_chance, Rng& rng);

  Leapfrog leapfrog_;
  std::array<Phase, 2> tips_;
  Span whole_;
  std::array<Span, deepest + 1> spares_;  ///< One for each depth.
};

/// A slice step with shrinkage (Neal, 2003) along each axis of `metric`. It reads only energies, so
/// a wall costs it no more than a slope does.
Outcome slice_sweep(const Target& target, const Preconditioner& metric, ChainState& state,
                    Rng& rng);

}  // namespace lapsrl::detail
