#pragma once

#include <lapsrl/core/limits.hpp>
#include <lapsrl/envs/simulation.hpp>

namespace lapsrl {

struct ReacherOptions {
  Index horizon = 50;
  bool publish_reward = true;

  void fields(auto& field) {
    field("horizon", horizon, limits::horizon, "Steps per episode.");
    detail::publish_field(field, publish_reward);
  }
};

/// Gymnasium's Reacher-v5, as a two-link arm in closed form: bring the fingertip to a target.
/// The internal state is the two joint angles, their velocities, the target and the fingertip.
class Reacher final : public Simulation {
 public:
  using Options = ReacherOptions;
  explicit Reacher(const Options& options = {});

  Step move(Point& state, const Action& action) const override;
  Observation observation_of(const Point& state) const override;
  Point state_of(const Observation& observation) const override;

 private:
  Point initial_state(Rng& rng) const override;
};

}  // namespace lapsrl
