#pragma once

#include <lapsrl/core/limits.hpp>
#include <lapsrl/envs/simulation.hpp>

namespace lapsrl {

struct MountainCarOptions {
  Index horizon = 999;
  bool publish_reward = true;

  void fields(auto& field) {
    field("horizon", horizon, limits::horizon, "Most steps per episode.");
    detail::publish_field(field, publish_reward);
  }
};

/// Gymnasium's MountainCarContinuous-v0: rock a weak car out of a valley. Effort costs and only the
/// goal pays, so an agent that does not believe it can get there stands still.
/// The state is the position and the velocity, rounded to `float` as there.
class MountainCar final : public Simulation {
 public:
  using Options = MountainCarOptions;
  explicit MountainCar(const Options& options = {});

  Step move(Point& state, const Action& action) const override;
  std::vector<std::string> reset_option_names() const override { return {"low", "high"}; }

 private:
  Point initial_state(Rng& rng) const override;
};

}  // namespace lapsrl
