#pragma once

#include <lapsrl/core/dynamics.hpp>
#include <lapsrl/core/limits.hpp>
#include <lapsrl/envs/environment.hpp>

namespace lapsrl {

struct WindyCliffOptions {
  double wind_std = 0.1;
  Index horizon = 50;
  bool publish_reward = true;

  void fields(auto& field) {
    field("wind_std", wind_std, Range{0, 10},
          "Standard deviation of the Gaussian gust in each step.");
    field("horizon", horizon, limits::horizon, "Maximum steps per episode.");
    detail::publish_field(field, publish_reward);
  }
};

/// A walker on a line is paid its position, until it passes an edge at 1. A plan that leaves out
/// the wind stands too close.
class WindyCliff final : public Environment,
                         public Dynamics,
                         public NoisyDynamics,
                         private GroundTruth {
 public:
  using Options = WindyCliffOptions;
  explicit WindyCliff(const Options& options = {});

  const GroundTruth* ground_truth() const override { return this; }

  void simulate(Transitions& batch) const override { simulate_with(batch, {}); }
  Index noise_dimension() const override { return wind_std_ > 0 ? 1 : 0; }
  void simulate_with(Transitions& batch, const Matrix& normals) const override;

 private:
  Observation start(Rng& rng) override;
  Step advance(const Action& action, Rng& rng) override;

  const World& world() const override { return *this; }
  RegretKind regret_kind() const override { return RegretKind::planner_shortfall; }

  double wind_std_;
  Transitions last_;
};

}  // namespace lapsrl
