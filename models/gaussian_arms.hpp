#pragma once

#include <optional>
#include <vector>

#include <lapsrl/core/data/rows.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/models/arms.hpp>
#include <lapsrl/models/iid_prior.hpp>
#include <lapsrl/models/scales/reward_reach.hpp>

namespace lapsrl {

/// The posterior of a mean, from rewards that are that mean plus known noise.
class GaussianArm final : public IidPriorPotential {
 public:
  GaussianArm(const Distribution& prior, Distribution noise);

  void add(double reward);
  /// Requires a reward.
  void remove_oldest();
  void revise(Index row, double reward);
  /// What forgetting has left behind, once it has been given its data again.
  void persist(Archive& archive);

  Index size() const override { return rewards_.size(); }
  std::uint64_t revision() const override { return rewards_.changes(); }
  double likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const override;
  PotentialTraits traits() const override { return traits_; }
  bool curvature(const Vector& x, Matrix& hessian) const override;
  Regularity regularity() const override;

  /// The posterior as a mixture of Gaussians. Empty unless the noise is Gaussian and the prior is
  /// a Gaussian or a mixture.
  std::span<const MixtureComponent> exact_posterior() const { return posterior_; }

 private:
  void update_exact_posterior();

  Distribution noise_;
  PotentialTraits traits_;
  double noise_mean_ = 0;  ///< These two are of Gaussian noise.
  double noise_precision_ = 0;
  std::span<const MixtureComponent> prior_components_;  ///< Copies share the prior that holds them.
  detail::Rows rewards_{1};
  double average_ = 0;  ///< Of the rewards less the mean of the noise.
  std::vector<MixtureComponent> posterior_;
};

struct GaussianArmsOptions {
  std::optional<double> noise_std{};
  std::optional<Distribution> noise{};
  std::optional<Distribution> prior{};

  void fields(auto& field) {
    field("noise_std", noise_std, positive,
          "Standard deviation of Gaussian reward noise. Default: the environment's noise, or else "
          "learned.");
    field("noise", noise, "Any other reward noise, in place of `noise_std`.");
    field("prior", prior,
          "The prior of each arm's mean. Default: the one that the environment draws from, or else "
          "a Gaussian that covers the rewards so far, and is at least ten times as wide as a "
          "stated noise.");
  }
};

/// Each arm has an unknown mean, and noise that is known or learned. The posterior is exact under
/// Gaussian noise and a Gaussian or mixture prior.
class GaussianArms final : public ArmsModel<GaussianArm>, public StatesRewardReach {
 public:
  using Options = GaussianArmsOptions;

  /// Throws InputError unless the environment is a bandit without contexts.
  explicit GaussianArms(const EnvSpec& spec, const Options& options = {});
  const Options& options() const { return options_; }
  static bool suits(const EnvSpec& spec) { return spec.is_plain_bandit(); }

  bool has_exact_posterior() const override { return !block(0).exact_posterior().empty(); }
  void draw_exact(Rng& rng, Vector& parameters) const override;
  /// The posterior mean where the posterior is exact.
  void point_estimate(Vector& parameters) const override;
  RewardReach reward_reach(const Observation& context) const override;
  std::optional<Belief> exact_belief(const Observation& context, Index i) const override;

 private:
  void start_over() override;

  Options options_;
};

}  // namespace lapsrl
