#pragma once

#include <optional>
#include <vector>

#include <lapsrl/models/bandits/running_mode.hpp>
#include <lapsrl/models/networks/weight_prior.hpp>
#include <lapsrl/models/scales/reward_reach.hpp>
#include <lapsrl/models/scales/scaled_model.hpp>
#include <lapsrl/models/values/arms_potential.hpp>

namespace lapsrl {

struct NeuralArmsOptions {
  std::vector<Index> hidden = {32, 32};
  Activation activation = Activation::tanh;
  double prior_std = 1.5;
  std::optional<double> noise_std{};
  std::optional<double> reward_scale{};
  double reward_mean = 0;
  /// Whether a `reward_mean` of 0 is meant, and does not stand for the default.
  bool reward_mean_given = false;
  std::optional<bool> learn_noise{};
  std::optional<bool> learn_scale{};

  void fields(auto& field) {
    field("hidden", hidden, limits::units, "Units in each hidden layer.");
    field("activation", activation, "The activation function of the hidden units.");
    detail::weight_prior_field(field, prior_std);
    field("noise_std", noise_std, positive,
          "Standard deviation of Gaussian reward noise. With learn_noise, it is a lower bound. "
          "Default: the environment's.");
    field("reward_scale", reward_scale, positive,
          "Multiplies the network's output, so it is about how far mean rewards lie from "
          "`reward_mean`. With learn_scale, it is a lower bound. Default: 1 for rewards of 0 or 1, "
          "or else ten times the noise.");
    std::optional<double> mean;
    if (reward_mean_given || reward_mean != 0) mean = reward_mean;
    field("reward_mean", mean,
          "A constant added to the network's output. Default: a log's mean reward, or else 0.");
    reward_mean_given = mean.has_value();
    reward_mean = mean.value_or(0);
    field("learn_noise", learn_noise,
          "Learn each arm's noise from the draws' errors. Default: true, unless noise_std is given "
          "or rewards are 0 or 1.");
    field("learn_scale", learn_scale,
          "Learn reward_scale and reward_mean from the rewards' range. Default: true, unless "
          "either is given or rewards are 0 or 1.");
  }
};

/// One Bayesian neural network of the context has an output for each arm, so all arms learn from
/// the features that any has found. Features are standardised. Noise is Gaussian, except on rewards
/// of 0 or 1 whose noise and scale are left open: outputs are then log odds.
class NeuralArms final : public ScaledModel, public StatesRewardReach {
 public:
  using Options = NeuralArmsOptions;

  /// Throws InputError unless the environment is a bandit with contexts.
  explicit NeuralArms(const EnvSpec& spec, const Options& options = {});
  const Options& options() const { return options_; }
  RewardReach reward_reach(const Observation& context) const override;

  std::string_view name() const override { return "neural_arms"; }
  Index blocks() const override { return 1; }
  const ArmsPotential& block(Index /*i*/) const override { return potential_; }
  const World& world(const Vector& parameters) override;
  /// A mode, which is searched for again only when a small share of the data has changed.
  void point_estimate(Vector& parameters) const override { parameters = mode_.of(potential_); }
  std::unique_ptr<World> estimated_world() override;
  /// Without learn_scale, it refuses a reward over 1,000 times reward_scale from reward_mean.
  void check_reward(double reward) const override;
  bool can_forget() const override { return true; }
  bool has_log_odds() const override;

 private:
  struct Values final : ArmValues {
    explicit Values(const NetworkShape& shape) : network(shape), pass(network) {}
    const Vector& values(const Observation& context) const override;

    const NeuralArms* model = nullptr;
    Network network;
    mutable NetworkPass pass;
    mutable Vector last;
  };

  ArmUnits units() const;
  /// In units of that scale.
  double least_noise(double scale) const;
  void add(const Observation& context, const Action& arm, const Step& step) override;
  void remove_oldest(const Observation& context, const Action& arm, const Step& step) override;
  void append_arm() override;
  void start_over() override;
  void persist_state(Archive& archive) override;
  Index layout() const override { return 1; }

  Options options_;
  NetworkShape shape_;
  ArmsPotential potential_;
  Values values_;
  mutable detail::RunningMode mode_;
};

}  // namespace lapsrl
