#pragma once

#include <array>

#include <lapsrl/samplers/preconditioner.hpp>
#include <lapsrl/samplers/target.hpp>

namespace lapsrl::detail {

/// What became of a move.
struct Outcome {
  bool moved = false;
  bool divergent = false;  ///< It met a place too steep for the smallest step.
  double acceptance = 0;   ///< From 0 to 1: what the step size is tuned by.
};

/// The no-U-turn sampler with multinomial sampling (Hoffman and Gelman, 2014; Betancourt, 2017),
/// whose steps adapt to the local curvature as in WALNUTS (Bou-Rabee, Carpenter, Kleppe and Liu,
/// 2025). It holds only scratch space.
class Trajectory {
 public:
  /// One transition, with steps of length `step` in the coordinates of `metric`.
  Outcome run(const Target& target, const Preconditioner& metric, double step, ChainState& state,
              Rng& rng);

 private:
  /// A trajectory has at most 2^deepest steps, as in Stan.
  static constexpr int deepest = 10;

  /// A point of phase space. The last two vectors are in the metric's coordinates.
  struct Phase {
    ChainState state;
    Vector gradient;
    Vector momentum;
    double error = 0;  ///< Of the total energy, since the trajectory began.
  };

  /// Consecutive points of a trajectory, and one of them, drawn by weight.
  struct Span {
    Vector first_momentum;
    Vector last_momentum;
    Vector momentum_sum;
    ChainState sample;
    double log_weight = 0;
  };

  enum class Leap { accurate, inaccurate, blocked };

  Leap leap(const Phase& from, double time, int level, Phase& to);
  bool advance(Phase& tip, double time);
  bool grow(Phase& tip, double time, int depth, Span& span, Rng& rng);
  static void begin(Span& span, const Phase& point);
  static bool join(Span& span, Span& next, double log_chance, Rng& rng);

  const Target* target_ = nullptr;
  const Preconditioner* metric_ = nullptr;
  std::array<Phase, 2> tips_;
  Phase ahead_;
  Phase back_;
  Span whole_;
  std::array<Span, deepest + 1> spares_;  ///< One for each depth.
  Vector move_;
  Outcome outcome_;
  Index steps_ = 0;
};

}  // namespace lapsrl::detail
