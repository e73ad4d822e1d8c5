#pragma once

// Small problems whose minima, saddles and barriers are known.

#include <lapsrl/samplers/optimize/problem.hpp>

namespace lapsrl {

struct DoubleWellOptions {
  Index dimension = 2;
  double tilt = 0;

  void fields(auto& field) {
    field("dimension", dimension, limits::search_dimension, "Number of coordinates.");
    field("tilt", tilt, "A slope along x0. If positive, the well at -1 is the deeper.");
  }
};

/// f(x) = (x0^2 - 1)^2 / 4 + tilt x0 + (x1^2 + x2^2 + ...) / 2 in the box [-2, 2]^d. With no tilt
/// it is 0 at x0 = -1 and 1, and has a strict saddle of height 1/4 at the origin.
class DoubleWell final : public OptimizationProblem,
                         public Objective,
                         public WithOptions<DoubleWellOptions> {
 public:
  using WithOptions::WithOptions;

  ProblemInstance draw(Rng& rng) const override;

  Index dimension() const override { return options().dimension; }
  double loss(const Vector& x, Index observation) const override;
  bool gradient(const Vector& x, const Batch& batch, Vector& sum) const override;
};

struct NoisyThresholdOptions {
  Index samples = 5000;
  double q0 = 0.3;

  void fields(auto& field) {
    field("samples", samples, Range{1, 1e8}, "Number of examples.");
    field("q0", q0, probability, "A label is right with probability (1 + q0 |a|) / 2.");
  }
};

/// The zero-one loss of the classifier sign(a - x) on [-1, 1], as in the paper's Figure 1. The
/// feature a is uniform, and its label is sign(a) with Massart noise. The population's error,
/// 1/2 - q0 (1 - x^2) / 4, has one minimum, and the sample's has hundreds.
class NoisyThreshold final : public OptimizationProblem, public WithOptions<NoisyThresholdOptions> {
 public:
  using WithOptions::WithOptions;

  /// Its measure is `population_error`.
  ProblemInstance draw(Rng& rng) const override;
};

}  // namespace lapsrl
