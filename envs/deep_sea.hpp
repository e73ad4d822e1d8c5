#pragma once

#include <lapsrl/envs/tabular_environment.hpp>

namespace lapsrl {

struct DeepSeaOptions {
  Index size = 10;
  double move_cost = 0.01;
  bool stochastic = false;

  void fields(auto& field) {
    field("size", size, Range{2, 64}, "Rows of the grid, and steps per episode.");
    field("move_cost", move_cost, probability, "The total cost of moving right at every step.");
    field("stochastic", stochastic,
          "A move right fails one time in `size`, and rewards in the last row's corners have noise "
          "of standard deviation 1.");
  }
};

/// The deep sea of bsuite: a diver sinks one row in each step, and only moving right every time
/// finds the treasure. Each run draws which action means right in each cell.
class DeepSea final : public TabularEnvironment {
 public:
  using Options = DeepSeaOptions;
  explicit DeepSea(const Options& options = {});

  /// The state of a cell, which is reachable if `column <= row`. The sea floor, where each episode
  /// ends, is `cell(size, 0)`.
  static constexpr Index cell(Index row, Index column) { return row * (row + 1) / 2 + column; }

 private:
  void fill(Tables& tables, Rng& rng) const override;
  bool drawn_from_prior() const override { return true; }

  Options options_;
};

}  // namespace lapsrl
