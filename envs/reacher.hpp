#pragma once

#include <lapsrl/envs/simulation.hpp>

namespace lapsrl {

/// Gymnasium's Reacher-v5, as a two-link arm in closed form: bring the fingertip to a target.
/// The internal state is the two joint angles, their velocities, the target and the fingertip.
class Reacher final : public Simulation {
 public:
  using Options = SimulationOptions<50, /*MayEnd=*/false>;
  explicit Reacher(const Options& options = {});

  Step move(Point& state, const Action& action) const override;
  Observation observation_of(const Point& state) const override;
  Point state_of(const Observation& observation) const override;

 private:
  Point initial_state(Rng& rng) const override;
};

}  // namespace lapsrl
