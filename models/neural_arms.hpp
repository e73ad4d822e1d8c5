#pragma once

#include <optional>
#include <vector>

#include <lapsrl/models/contextual_arms.hpp>
#include <lapsrl/models/networks/network_regression.hpp>
#include <lapsrl/models/scales/reward_reach.hpp>

namespace lapsrl {

/// A network from the context to one arm's reward, less `center`. A feature beyond 4 in size goes
/// in by its logarithm, so that no one row can outweigh a batch. Threads cannot share one.
class NeuralArm final : public NetworkRegression {
 public:
  /// Requires one output, and no normalisation.
  NeuralArm(const NetworkPotentialOptions& options, double center, bool takes_any)
      : NetworkRegression(options), center_(center), takes_any_(takes_any) {}

  /// Throws InputError for a reward over 1,000 output scales from the centre, as add() does, unless
  /// it `takes_any`.
  void check_reward(double reward) const;
  void add(const Observation& context, double reward);
  double value(const Eigen::Ref<const Vector>& parameters, const Observation& context) const;

 private:
  double center_;
  bool takes_any_;
};

struct NeuralArmsOptions {
  std::vector<Index> hidden = {32};
  Activation activation = Activation::smooth_relu;
  double prior_std = 1;
  std::optional<double> noise_std{};
  std::optional<double> reward_scale{};
  double reward_mean = 0;
  /// Whether a `reward_mean` of 0 is meant, and does not stand for the default.
  bool reward_mean_given = false;
  std::optional<bool> learn_noise{};
  std::optional<bool> learn_scale{};

  void fields(auto& field) {
    field("hidden", hidden, limits::units, "Units in each hidden layer.");
    field("activation", activation, "Of the hidden units.");
    field("prior_std", prior_std, Range{1e-3, 1e3},
          "Of the Gaussian prior on every bias and weight, before a weight is divided by the root "
          "of its fan-in.");
    field("noise_std", noise_std, positive,
          "Deviation of Gaussian reward noise, or with learn_noise the least. Default: the "
          "environment's.");
    field("reward_scale", reward_scale, positive,
          "What the network's output is multiplied by: how far mean rewards lie from "
          "`reward_mean`, or with learn_scale the least. Default: 1 for rewards of 0 or 1, or else "
          "ten times the noise.");
    std::optional<double> mean;
    if (reward_mean_given || reward_mean != 0) mean = reward_mean;
    field("reward_mean", mean,
          "What is added to the network's output. Default: a log's mean reward, or else 0.");
    reward_mean_given = mean.has_value();
    reward_mean = mean.value_or(0);
    field("learn_noise", learn_noise,
          "Learn each arm's noise from its errors of prediction. Default: true, unless noise_std "
          "is given.");
    field("learn_scale", learn_scale,
          "Learn reward_scale and reward_mean from the rewards' range. Default: true, unless "
          "either is given or rewards are 0 or 1.");
  }
};

/// Each arm's reward is a Bayesian neural network of the context, plus Gaussian noise. Features
/// are standardised. The parameters are each arm's network in turn.
class NeuralArms final : public ContextualArmsModel<NeuralArm>, public StatesRewardReach {
 public:
  using Options = NeuralArmsOptions;

  /// Throws InputError unless the environment is a bandit with contexts.
  explicit NeuralArms(const EnvSpec& spec, const Options& options = {});
  const Options& options() const { return options_; }
  RewardReach reward_reach(const Observation& context) const override;

 private:
  void append_arm() override;
  void start_over() override;

  Options options_;
};

}  // namespace lapsrl
