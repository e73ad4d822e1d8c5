#pragma once

#include <optional>
#include <vector>

#include <lapsrl/models/declared_potential.hpp>
#include <lapsrl/models/gaussian_arms.hpp>

namespace lapsrl {

struct HierarchicalArmsOptions {
  std::optional<double> noise_std{};
  std::optional<Distribution> mean_prior{};
  std::optional<Distribution> spread_prior{};

  void fields(auto& field) {
    field("noise_std", noise_std, positive,
          "Standard deviation of Gaussian reward noise. Default: the environment's, or else "
          "learned.");
    field("mean_prior", mean_prior,
          "The prior of the mean that the arms share. Default: a Gaussian that covers the rewards "
          "so far, and is at least ten times as wide as the noise.");
    field("spread_prior", spread_prior,
          "The prior of the standard deviation of the arms' means. Default: half-Cauchy, on the "
          "scale of the noise.");
  }
};

/// The arms' means come from one Gaussian, whose mean and spread are unknown, and rewards add
/// Gaussian noise. So each arm learns from all the others.
///
/// Given those two numbers the arms have an exact posterior, and are integrated out, which leaves a
/// sampler no funnel. The parameters are the mean, the spread, and each arm's z-score in that
/// posterior. The z-scores are N(0, 1) whatever the data.
class HierarchicalArms final : public ScaledModel {
 public:
  using Options = HierarchicalArmsOptions;

  /// Throws InputError unless the environment is a bandit without contexts, and the
  /// spread's prior is on positive numbers.
  explicit HierarchicalArms(const EnvSpec& spec, const Options& options = {});
  const Options& options() const { return options_; }
  static bool suits(const EnvSpec& spec) { return spec.is_plain_bandit(); }

  std::string_view name() const override { return "hierarchical_arms"; }
  Index blocks() const override { return 1 + std::ssize(population_.arms); }
  const Potential& block(Index i) const override;
  const World& world(const Vector& parameters) override;
  /// The arms' posterior means at the mode of the shared mean and spread.
  void point_estimate(Vector& parameters) const override;

 private:
  struct Rewards {
    double count = 0;
    double average = 0;
  };

  /// The posterior of the shared mean and spread.
  struct Population final : detail::Declared {
    /// `scales` stand in for the options that are empty.
    Population(Options stated, const RewardScales& scales, Index count);
    Index size() const override { return rewards; }
    Var log_density(Parameters& parameters) const override;

    Options options;
    std::vector<Rewards> arms;
    Index rewards = 0;
  };

  void add(const Observation& observation, const Action& action, const Step& step) override;
  void append_arm() override { population_.arms.emplace_back(); }
  void start_over() override;
  double predict(const Observation& context, Index arm) override;

  Options options_;
  Population population_;
  GaussianArm score_{Gaussian(), Gaussian()};  ///< It never has data, and stands for every arm's.
  ArmMeans values_;
};

}  // namespace lapsrl
