#pragma once

#include <lapsrl/agents/planning_agent.hpp>

namespace lapsrl {

struct EpsilonGreedyOptions {
  double epsilon = 0.1;
  std::optional<Index> warmup_episodes{};
  std::uint64_t seed = 0;  ///< In an experiment, the runner derives it.
  double noise_std = 0;

  void fields(auto& field) {
    field("epsilon", epsilon, probability, "Probability of a random action at each step.");
    field("noise_std", noise_std, Range{0, 1e6},
          "Standard deviation of Gaussian noise added to continuous actions at all other steps. It "
          "is in half-widths of the action space, or in raw units where that is unbounded.");
    detail::warmup_field(field, warmup_episodes);
  }
};

/// Plans on the model's point estimate, and explores in a share of its steps. Exploring takes a
/// random action from a bounded space, and adds N(0, I) to the planned one in an unbounded space,
/// which on a linear system is certainty equivalence with exploration noise.
class EpsilonGreedy final : public PlanningAgent, public StatesProbabilities {
 public:
  using Options = EpsilonGreedyOptions;

  /// Throws OptionError if the planner does not fit the model.
  EpsilonGreedy(Owned<Model> model, Owned<Planner> planner, const Options& options = {});
  const Options& options() const { return options_; }

  Action act_within(const Observation& observation, const Mask& mask) override;
  ArmChoice choose_among(const Observation& context, const Offer& offer,
                         std::optional<Index> draws) override;
  Vector probabilities(const Observation& context, const Offer& offer) override;
  void persist(Archive& archive) override;

  /// What the last act() would have given without exploring.
  const Action& planned_action() const { return planned_; }

 private:
  Action jittered();
  void choose(Vector& parameters) override { model().point_estimate(parameters); }
  /// The probability that this episode's arm is a random one.
  double random_share() const { return is_warming_up() ? 1 : options_.epsilon; }
  /// Those of the `count` arms of the offer that was just played.
  Vector offered_probabilities(Index count);

  Options options_;
  Action planned_;
};

}  // namespace lapsrl
