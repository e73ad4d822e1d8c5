#pragma once

#include <lapsrl/envs/simulation.hpp>

namespace lapsrl {

/// Gymnasium's MountainCarContinuous-v0: rock a weak car out of a valley. Effort costs and only the
/// goal pays, so an agent that does not believe it can get there stands still.
/// The state is the position and the velocity, rounded to `float` as there.
class MountainCar final : public Simulation {
 public:
  using Options = SimulationOptions<999>;
  explicit MountainCar(const Options& options = {});

  Step move(Point& state, const Action& action) const override;
  std::vector<std::string> reset_option_names() const override { return {"low", "high"}; }

 private:
  Point initial_state(Rng& rng) const override;
};

}  // namespace lapsrl
