#pragma once

#include <lapsrl/envs/simulation.hpp>

namespace lapsrl {

/// Gymnasium's Pendulum-v1: swing a pendulum up with a motor too weak to lift it, and hold it.
/// The internal state is the angle from upright (rad) and the angular velocity.
class Pendulum final : public Simulation {
 public:
  using Options = SimulationOptions<200, /*MayEnd=*/false>;
  explicit Pendulum(const Options& options = {});

  Step move(Point& state, const Action& action) const override;
  Observation observation_of(const Point& state) const override;
  Point state_of(const Observation& observation) const override;
  std::vector<std::string> reset_option_names() const override { return {"x_init", "y_init"}; }

 private:
  Point initial_state(Rng& rng) const override;
};

}  // namespace lapsrl
