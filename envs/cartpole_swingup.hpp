#pragma once

#include <lapsrl/envs/simulation.hpp>

namespace lapsrl {

struct CartPoleSwingUpOptions {
  Index horizon = 1000;
  bool publish_reward = true;
  bool all_observations = false;

  void fields(auto& field) {
    field("horizon", horizon, limits::horizon, "Maximum steps per episode.");
    detail::publish_field(field, publish_reward);
    field("all_observations", all_observations,
          "Observe bsuite's eight values, which include the time and two flags, instead of the "
          "state's five.");
  }
};

/// bsuite's cartpole swing-up: the pole starts hanging, each push costs, and only a slow pole that
/// is up over the middle of the track pays. The internal state is CartPole's, and with
/// `all_observations` then the time.
class CartPoleSwingUp final : public Simulation {
 public:
  using Options = CartPoleSwingUpOptions;
  explicit CartPoleSwingUp(const Options& options = {});

  Step move(Point& state, const Action& action) const override;
  Observation observation_of(const Point& state) const override;
  Point state_of(const Observation& observation) const override;

 private:
  Point initial_state(Rng& rng) const override;

  bool has_all_;
};

}  // namespace lapsrl
