#pragma once

#include <optional>

#include <lapsrl/models/bandits/shared_potential.hpp>

namespace lapsrl {

struct SharedArmsOptions {
  std::optional<double> shared_std{};
  std::optional<double> own_std{};
  std::optional<bool> interactions{};
  std::optional<double> noise_std{};
  std::optional<double> reward_scale{};
  std::optional<double> reward_mean{};

  void fields(auto& field) {
    constexpr Range deviation{1e-6, 1e3};
    field("shared_std", shared_std, deviation,
          "Standard deviation of the Gaussian prior on each weight that the arms share, in log "
          "odds or in units of `reward_scale`. Default: learned for each column.");
    field("own_std", own_std, deviation,
          "Standard deviation of the prior on each arm's own weights, in the same units. Default: "
          "learned for each column and arm.");
    field("interactions", interactions,
          "Whether each feature of the context is multiplied by each of the arm's. Default: if "
          "both have features.");
    field("noise_std", noise_std, Range{1e-30, 1e30},
          "Standard deviation of Gaussian noise on rewards other than 0 or 1. Default: the "
          "environment's, or else learned.");
    field("reward_scale", reward_scale, Range{1e-30, 1e30},
          "Multiplies the linear score, for rewards other than 0 or 1. Default: half the range of "
          "the rewards so far.");
    field("reward_mean", reward_mean, Range{-1e30, 1e30},
          "Added to the scaled score. Default: the middle of the range of the rewards so far.");
  }
};

/// One regression for all arms, on the context, the arm's features, their products, and a smaller
/// part that is each arm's own. So a new arm starts from what similar ones taught. It is logistic
/// if rewards are 0 or 1, and otherwise linear. A sparse column costs as little as one number.
///
/// It has many weights, so give it the sampler NormalApproximation. The parameters are in units of
/// their priors' deviations.
class SharedArms final : public BanditModel {
 public:
  using Options = SharedArmsOptions;
  static constexpr bool reads_codes = true;

  /// Throws InputError unless the environment is a bandit.
  explicit SharedArms(const EnvSpec& spec, const Options& options = {});
  const Options& options() const { return options_; }
  /// Whether arms have features, or contexts have codes, many categories or a slate's slot.
  static bool suits(const EnvSpec& spec);

  std::string_view name() const override { return "shared_arms"; }
  std::string_view default_sampler() const override { return "normal_approximation"; }
  Index blocks() const override { return 1; }
  const Potential& block(Index /*i*/) const override { return potential_; }
  bool shares_weights() const override { return true; }
  bool can_forget() const override { return true; }
  bool can_revise() const override { return true; }
  bool has_log_odds() const override { return spec().binary_rewards; }
  void check_reward(double reward) const override;

  const World& world(const Vector& parameters) override;
  /// It has no weights, of which there may be millions.
  const World& example_world() override { return world({}); }
  /// The log odds, or the mean of any other reward.
  double arm_value(const Vector& parameters, const Observation& context, Index arm) override {
    return score_units().value(potential_.score(parameters, scaled(context), arm));
  }
  bool lay_out(const Observation& context, Index arm, ArmScore& score) const override;
  void lay_out_own(Index arm, ArmScore& score) const override {
    potential_.features().lay_out_own(arm, score);
  }
  ScoreUnits score_units() const override { return {center_, scale_}; }

  /// The mean of a Gaussian approximation, which is kept up from the first call on.
  void point_estimate(Vector& parameters) const override;
  /// The mean reward under that estimate, at the cost of one arm's features.
  double expected_reward(const Observation& context, Index arm) const;

 private:
  struct Values final : ArmValues {
    const Vector& values(const Observation& context) const override;

    SharedArms* model = nullptr;
    Vector parameters;
    mutable Vector latest;
  };

  void add(const Observation& observation, const Action& action, const Step& step) override;
  void remove_oldest(const Observation& observation, const Action& action,
                     const Step& step) override;
  void revise_row(Index /*block*/, Index row, double reward) override {
    potential_.set_target(row, (reward - center_) / noise_);
  }
  void append_arm() override { potential_.add_arm(); }
  void start_over() override;
  double predict(const Observation& context, Index arm) override {
    return expected_reward(context, arm);
  }
  bool refit_prior() override;
  void hasten_refit() override { next_refit_ = 0; }
  void persist_prior(Archive& archive) override;
  bool succeeds(std::string_view model) const override;
  void persist_state(Archive& archive) override;

  Options options_;
  detail::SharedPotential potential_;
  detail::Spreads spreads_;
  Index next_refit_ = 0;  ///< In transitions added.
  double center_ = 0;
  double scale_ = 1;
  double noise_ = 1;
  Values values_;
  mutable ArmScore scratch_;
};

}  // namespace lapsrl
