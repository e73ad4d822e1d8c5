#pragma once

#include <lapsrl/envs/tabular_environment.hpp>

namespace lapsrl {

struct RiverSwimOptions {
  Index states = 6;
  Index horizon = 20;
  bool continuing = false;

  void fields(auto& field) {
    field("states", states, Range{2, 3000}, "Length of the river.");
    field("horizon", horizon, limits::horizon, "Steps per episode.");
    detail::continuing_field(field, continuing);
  }
};

/// A chain with a small reward at the start and a large one at the far end, against the current.
class RiverSwim final : public TabularEnvironment {
 public:
  using Options = RiverSwimOptions;
  static constexpr Index left = 0;
  static constexpr Index right = 1;

  explicit RiverSwim(const Options& options = {});

 private:
  void fill(Tables& tables, Rng& rng) const override;
};

}  // namespace lapsrl
