#pragma once

#include <lapsrl/envs/simulation.hpp>

namespace lapsrl {

/// bsuite's cartpole swing-up: the pole starts hanging, each push costs, and only a slow pole that
/// is up over the middle of the track pays. The internal state is CartPole's.
class CartPoleSwingUp final : public Simulation {
 public:
  using Options = SimulationOptions<1000>;
  explicit CartPoleSwingUp(const Options& options = {});

  Step move(Point& state, const Action& action) const override;
  Observation observation_of(const Point& state) const override;
  Point state_of(const Observation& observation) const override;

 private:
  Point initial_state(Rng& rng) const override;
};

}  // namespace lapsrl
