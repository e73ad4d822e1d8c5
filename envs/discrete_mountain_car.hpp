#pragma once

#include <lapsrl/envs/simulation.hpp>

namespace lapsrl {

/// Gymnasium's MountainCar-v0: rock a weak car out of a valley, by pushing left, not at all or
/// right. Each step costs 1 until the goal, so all episodes that miss it look alike.
class DiscreteMountainCar final : public Simulation {
 public:
  using Options = SimulationOptions<200>;
  explicit DiscreteMountainCar(const Options& options = {});

  Step move(Point& state, const Action& action) const override;
  std::vector<std::string> reset_option_names() const override { return {"low", "high"}; }

 private:
  Point initial_state(Rng& rng) const override;
};

}  // namespace lapsrl
