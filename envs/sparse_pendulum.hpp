#pragma once

#include <lapsrl/core/limits.hpp>
#include <lapsrl/envs/simulation.hpp>

namespace lapsrl {

struct SparsePendulumOptions {
  double effort_cost = 0.2;
  Index horizon = 400;
  bool publish_reward = true;

  void fields(auto& field) {
    field("effort_cost", effort_cost, Range{0, 1e6}, "What a step with a large torque costs.");
    field("horizon", horizon, limits::horizon, "Maximum steps per episode.");
    detail::publish_field(field, publish_reward);
  }
};

/// The pendulum of Curi, Berkenkamp and Krause (2020). It starts hanging at rest, only balance at
/// the top pays, and effort costs. The internal state is the angle from upright and its velocity.
class SparsePendulum final : public Simulation {
 public:
  using Options = SparsePendulumOptions;
  explicit SparsePendulum(const Options& options = {});

  Step move(Point& state, const Action& action) const override;
  Observation observation_of(const Point& state) const override;
  Point state_of(const Observation& observation) const override;

 private:
  Point initial_state(Rng& rng) const override;

  double effort_cost_;
};

}  // namespace lapsrl
