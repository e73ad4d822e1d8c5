#pragma once

#include <optional>

#include <lapsrl/models/model.hpp>
#include <lapsrl/models/networks/dynamics_potential.hpp>
#include <lapsrl/models/networks/local_rewards.hpp>
#include <lapsrl/models/networks/survival_limits.hpp>
#include <lapsrl/models/networks/weight_prior.hpp>

namespace lapsrl {

/// Where a field is empty and the environment is drawn from a prior over networks, it follows
/// that prior.
struct NetworkModelOptions {
  OptionalList<Index> hidden{};
  std::optional<Activation> activation{};
  double prior_std = 1;
  std::optional<double> noise_std{};
  std::optional<bool> normalize{};
  std::optional<double> change_scale{};
  std::optional<bool> learn_noise{};
  std::optional<double> reward_scale{};

  void fields(auto& field) {
    field("hidden", hidden, limits::units,
          "Units in each hidden layer. Default: the environment's, or else [64, 64]. It is [128, "
          "128, 128] with over 6 observation dimensions, unless the reward function is known and "
          "episodes are under 100 steps.");
    field("activation", activation,
          "The activation function of the hidden units. Default: the environment's, or "
          "centered_relu.");
    detail::weight_prior_field(field, prior_std);
    field(
        "noise_std", noise_std, Range{1e-9, 1e9},
        "Standard deviation of the noise on each output, in units of its scale. With learn_noise, "
        "it is a lower bound. Default: the environment's without normalize, or 0.05.");
    field("normalize", normalize,
          "Standardise inputs and outputs from the data. Default: true, unless change_scale is "
          "given or the environment is a network.");
    field("change_scale", change_scale, positive,
          "Without normalize: the scale of every output. Default: the environment's, or 1.");
    field(
        "learn_noise", learn_noise,
        "Learn each output's noise from the residuals. Default: true, unless noise_std is given or "
        "is the environment's.");
    field("reward_scale", reward_scale, Range{1e-30, 1e30},
          "About how large a reward that has not yet been seen may be. It applies if the reward is "
          "learned and normalize is true. Default: from the rewards seen.");
  }
};

/// What the models of dynamics by a network share. The network maps an observation and an action
/// to the change of the observation. Where the environment publishes no reward function, it also
/// learns the reward. If the task can end, it learns the ends that no such function marks.
class NetworkModel : public Model {
 public:
  using Options = NetworkModelOptions;
  const Options& options() const { return options_; }

  /// Whether observations are vectors, and this is no bandit.
  static bool fits(const EnvSpec& spec);

  std::string_view name() const final { return name_; }
  /// Until there is data, nothing tells the scale of the observations.
  Index default_warmup_episodes() const final { return *options_.normalize ? 1 : 0; }
  const World& last_world(const Vector& parameters) final;
  /// That of a mode, trained on from the weights that were last planned with.
  std::unique_ptr<World> estimated_world() final;
  PredictionReport prediction_report() const final { return predictions_; }
  const RewardDoubts* track_doubts() final;

 protected:
  /// Throws InputError unless it fits().
  NetworkModel(std::string name, const EnvSpec& spec, const Options& options);

  const NetworkPotential& network() const { return potential(); }
  void pace_network() { potential_.pace(); }
  /// The dynamics of the network with these parameters. It lasts until the next call.
  const World& dynamics(const Vector& parameters);
  /// A mode of the network's posterior, trained on from the last one that was planned with. So
  /// reading the posterior, as saving does, changes no later draw.
  const Vector& trained() const;

  void add(const Observation& observation, const Action& action, const Step& step) override;

 private:
  /// The network's parameters, with the size and the parametrisation of the data at the time.
  struct Weights {
    Vector values;
    Index size = -1;
    Index parametrization = 0;

    void persist(Archive& archive, const NetworkPotential& network);
  };

  /// Weights that were planned with, and what follows from them, once it is needed.
  struct Plan : Weights {
    std::optional<ScaledNetwork> function{};
    std::optional<Vector> deviations{};
  };

  /// Limits, and the transitions that they have been given. No plan may have fewer.
  struct Survival {
    detail::SurvivalLimits limits;
    Index size = 0;
  };

  /// The only way to the potential. A model that was copied or moved has its transitions at a new
  /// address, so this points it to them each time.
  DynamicsPotential& potential() const {
    potential_.read_from(transitions());
    return potential_;
  }
  /// Weights for all the data so far, from a `start` that may have no size.
  Weights train_on(const Weights& start) const;
  NetworkDynamics dynamics_of(Plan& plan, Survival& survival) const;
  const ScaledNetwork& function(Plan& plan) const;
  const Vector& residual_deviations(Plan& plan) const;
  /// Enters in the report how the last two plans' networks predict the row of a new transition.
  void test_predictions(Vector row);
  void persist_state(Archive& archive) final;

  std::string name_;
  Options options_;
  mutable DynamicsPotential potential_;
  std::optional<NetworkDynamics> dynamics_;
  std::uint64_t seed_ = 0;  ///< Of the training. It is hashed from the data, so runs differ.
  mutable Weights trained_;
  Weights accepted_;  ///< What `trained_` was when it was last planned with.
  Plan planned_;      ///< Those of `dynamics_`.
  Plan earlier_;      ///< What `planned_` was before the data that it has seen last.
  Survival survival_;
  NetworkPass tested_;
  Vector learned_noise_;  ///< In the data's own units.
  PredictionReport predictions_;
  std::optional<detail::LocalRewards> local_rewards_;
};

}  // namespace lapsrl
