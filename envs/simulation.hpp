#pragma once

#include <lapsrl/core/dynamics.hpp>
#include <lapsrl/core/limits.hpp>
#include <lapsrl/envs/environment.hpp>

namespace lapsrl {

/// The options of a task that has none of its own. `MayEnd` is whether it can end before the
/// horizon.
template <Index DefaultHorizon, bool MayEnd = true>
struct SimulationOptions {
  Index horizon = DefaultHorizon;
  bool publish_reward = true;

  void fields(auto& field) {
    field("horizon", horizon, limits::horizon,
          MayEnd ? "Maximum steps per episode." : "Steps per episode.");
    detail::publish_field(field, publish_reward);
  }
};

/// A task with deterministic dynamics and no known optimum. Its one step function serves both the
/// environment and the oracle's planner, against whose return regret is measured.
class Simulation : public Environment, private GroundTruth, private Dynamics {
 public:
  const GroundTruth* ground_truth() const final { return this; }

  /// Applies `action` to an internal `state`, and returns the step without its observation.
  virtual Step move(Point& state, const Action& action) const = 0;
  Observation observation_of(const Point& state) const override { return state; }

 protected:
  using Environment::Environment;

  virtual Point initial_state(Rng& rng) const = 0;

 private:
  Observation start(Rng& rng) final;
  Step advance(const Action& action, Rng& rng) final;

  const World& world() const final { return *this; }
  RegretKind regret_kind() const final { return RegretKind::planner_shortfall; }
  void simulate(Transitions& batch) const final;

  Point state_;
};

}  // namespace lapsrl
