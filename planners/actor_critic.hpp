#pragma once

#include <memory>
#include <optional>

#include <lapsrl/nn/network.hpp>
#include <lapsrl/planners/learning_planner.hpp>

namespace lapsrl {

namespace detail {
class PolicyLearner;
}

struct ActorCriticOptions {
  Index units = 64;
  Index batch_size = 96;
  std::optional<double> updates{};
  std::optional<double> learning_rate{};
  std::optional<double> discount{};
  Index rollout_steps = 5;
  std::optional<Index> return_steps{};
  Index candidates = 16;
  std::optional<double> drift{};
  std::optional<Index> settle_after{};
  std::optional<double> trust{};
  Index steps_per_world = 50;
  double optimism = 1;

  void fields(auto& field) {
    field("units", units, Range{8, 1024},
          "Units in each of the two hidden layers of the policy and the critics.");
    field("batch_size", batch_size, Range{1, 4096},
          "Model rollouts per update. An update also uses twice as many real transitions.");
    field("updates", updates, Range{0.01, 100},
          "Gradient updates per environment step. Default: 4 with up to four observation "
          "dimensions, 2 with up to six, and otherwise 1.");
    field("learning_rate", learning_rate, Range{1e-6, 1},
          "Adam's learning rate for the critics. The policy's is half of it. Default: 0.001, or "
          "0.002 with discrete actions.");
    field("discount", discount, Range{0, 0.9999},
          "The discount factor. Default: 1 - 1 / horizon, up to a cap that rises from 0.98 to "
          "0.995 between 4,000 and 16,000 steps.");
    field("rollout_steps", rollout_steps, Range{1, 50}, "The most steps of a rollout.");
    field("return_steps", return_steps, Range{1, 50},
          "Steps in the critics' n-step return on real transitions. Default: 5, or 3 with discrete "
          "actions. These rise to 8 and 5 after `settle_after` steps.");
    field("candidates", candidates, Range{1, 1000},
          "Actions sampled from the policy at each step. Each is rolled out in the model, and the "
          "best is taken.");
    field("drift", drift, Range{0, 100},
          "Scale of a temporally correlated exploration noise on the candidate actions, in "
          "standard deviations of the policy, or in log probabilities for discrete actions. It "
          "decays to half by 5,000 steps. Default: 9 divided by the action dimension, but at most "
          "2, and 0 with discrete actions.");
    field("settle_after", settle_after, Range{1, 1e12},
          "Steps after which exploration is reduced and value estimates become more pessimistic. "
          "The change is complete at twice as many steps. Default: 20,000, or never with discrete "
          "actions.");
    field("trust", trust, probability,
          "The weight of each further step of a model rollout against the critics' value, like "
          "lambda in TD(lambda). At 0, the model is not used. Default: set from the model's error "
          "on new transitions.");
    field("steps_per_world", steps_per_world, Range{1, 1e6},
          "Environment steps between posterior draws of the model.");
    field("optimism", optimism, Range{0, 100},
          "The exploration bonus, in posterior standard deviations of a state's reward. An agent "
          "that plans on a point estimate gets no bonus.");
  }
};

/// Keeps a stochastic policy and its action values from one world to the next. The values learn
/// from real transitions and from short rollouts of each world, and the policy from the gradient
/// of those rollouts' returns. Its work in a step does not grow with the data, and grows only
/// linearly with the length of an observation.
class ActorCritic final : public LearningPlanner, public WithOptions<ActorCriticOptions> {
 public:
  explicit ActorCritic(const Options& options = {});
  ActorCritic(ActorCritic&& other) noexcept;
  ActorCritic& operator=(ActorCritic&& other) noexcept;
  ~ActorCritic() override;
  static int default_priority(const EnvSpec& spec);

  std::string_view name() const override { return "actor_critic"; }
  bool accepts(const World& world) const override;
  void prepare(const EnvSpec& spec) override;
  void heed(const RewardDoubts& doubts, bool draws) override;
  std::optional<Index> steps_per_world() const override { return options().steps_per_world; }
  bool plan(const World& world, const EnvSpec& spec) override;
  /// Throws NumericalError if training has diverged.
  void learn(const TransitionStore& transitions, Rng& rng) override;
  Action act(const Observation& observation, Index time, Rng& rng) override {
    return act_within(observation, {}, time, rng);
  }
  Action act_within(const Observation& observation, const Mask& mask, Index time,
                    Rng& rng) override;
  /// The most likely actions of its policy. A copy of that first learns any transitions that it
  /// has yet to, such as those of a log.
  Policy freeze(const Freezing& task, Rng& rng) const override;
  /// The discounted return of its policy, by rollouts that end in the critics' value.
  std::optional<double> value(const Observation& start, Rng& rng) override;

 private:
  void persist_learned(Archive& archive) override;

  std::unique_ptr<detail::PolicyLearner> learner_;
};

}  // namespace lapsrl
