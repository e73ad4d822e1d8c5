#pragma once

#include <lapsrl/envs/simulation.hpp>

namespace lapsrl {

/// Gymnasium's Acrobot-v1: swing a chain of two links up, by a torque at the joint between them.
/// The internal state is the two angles and their velocities.
class Acrobot final : public Simulation {
 public:
  using Options = SimulationOptions<500>;
  explicit Acrobot(const Options& options = {});

  Step move(Point& state, const Action& action) const override;
  Observation observation_of(const Point& state) const override;
  Point state_of(const Observation& observation) const override;
  std::vector<std::string> reset_option_names() const override { return {"low", "high"}; }

 private:
  Point initial_state(Rng& rng) const override;
};

}  // namespace lapsrl
