#pragma once

#include <array>
#include <optional>

#include <lapsrl/core/limits.hpp>
#include <lapsrl/envs/environment.hpp>

namespace lapsrl {

struct CartPoleOptions {
  bool discrete = false;
  Index horizon = 500;
  std::optional<Matrix> Q{};
  std::optional<Matrix> R{};
  bool publish_reward = true;

  void fields(auto& field) {
    field("discrete", discrete,
          "Take Gymnasium's actions, 0 for left and 1 for right, in place of one in [-1, 1].");
    field("horizon", horizon, limits::horizon, "Maximum steps per episode.");
    field("Q", Q, "State cost for linear controllers, 4 by 4. Default: I.");
    field("R", R, "Their input cost, 1 by 1. Default: 1.");
    detail::publish_field(field, publish_reward);
  }
};

/// Gymnasium's CartPole-v1: each step pays 1, until the pole tips or the cart leaves the track.
/// The true world is its linearisation about the upright state.
class CartPole final : public Environment, private GroundTruth {
 public:
  using Options = CartPoleOptions;
  /// Position (m), velocity, the pole's angle from upright (rad), and its angular velocity.
  using State = std::array<double, 4>;

  /// Throws OptionError unless Q and R are a valid cost.
  explicit CartPole(const Options& options = {});
  const Options& options() const { return options_; }

  /// One Euler step of 0.02 s under a force of `input` times 10 N.
  static State next_state(const State& state, double input);
  /// The same, of any length in seconds.
  static State state_after(double seconds, const State& state, double input);
  /// Whether the cart is past 2.4 m or the pole past 12 degrees.
  static bool has_failed(const State& state);

  const GroundTruth* ground_truth() const override { return this; }
  std::vector<std::string> reset_option_names() const override { return {"low", "high"}; }

 private:
  Observation start(Rng& rng) override;
  Step advance(const Action& action, Rng& rng) override;

  const World& world() const override { return linearized_; }
  double optimal_value(const Observation& start) const override;
  double gap(const Observation& observation, const Action& action, Index time) const override;
  RegretKind regret_kind() const override { return RegretKind::return_shortfall; }

  Options options_;
  LinearSystem linearized_;
  State state_{};
};

}  // namespace lapsrl
