#pragma once

#include <optional>
#include <set>
#include <vector>

#include <lapsrl/core/finite_mdp.hpp>
#include <lapsrl/core/limits.hpp>
#include <lapsrl/models/scales/reward_reach.hpp>
#include <lapsrl/models/scales/scaled_model.hpp>
#include <lapsrl/models/tables/dirichlet_weight.hpp>
#include <lapsrl/models/tables/normal_gamma_potential.hpp>
#include <lapsrl/models/tables/tabulated_rewards.hpp>

namespace lapsrl {

struct TabularOptions {
  std::optional<double> concentration{};
  std::optional<NormalGamma> reward_prior{};

  void fields(auto& field) {
    field("concentration", concentration, limits::concentration,
          "Of each next state, in the Dirichlet prior of a transition. Default: the one that the "
          "environment draws from, or 1 / states.");
    field("reward_prior", reward_prior,
          "Of each reward's mean and precision. If left out, the one that the environment draws "
          "from, or else it is learned.");
  }
};

/// Each pair of a state and an action has a Dirichlet over its outcomes, and a Gaussian reward of
/// unknown mean and precision. The outcomes are the next states and, if the environment may
/// terminate, one more for that, which is a terminal state after all others in the world. Where
/// the spec has a reward function, that gives the rewards, unless the options have a prior for
/// them.
///
/// The parameters are the log weights of each pair's outcomes, and then each pair's mean reward and
/// log precision. Pairs are in the order of FiniteMdp::pair().
class Tabular final : public ScaledModel, public StatesRewardReach {
 public:
  using Options = TabularOptions;

  /// Throws InputError unless states and actions are discrete.
  explicit Tabular(const EnvSpec& spec, const Options& options = {});
  const Options& options() const { return options_; }
  static bool suits(const EnvSpec& spec) { return spec.is_tabular(); }

  std::string_view name() const override { return "tabular"; }
  Index blocks() const override { return outcomes() + std::ssize(rewards_); }
  const Potential& block(Index i) const override;
  const FiniteMdp& world(const Vector& parameters) override;

  bool has_exact_posterior() const override { return true; }
  void draw_exact(Rng& rng, Vector& parameters) const override;
  /// The parameters of the posterior's mean MDP.
  void point_estimate(Vector& parameters) const override;
  RewardReach reward_reach(const Observation& context) const override;

 private:
  void add(const Observation& observation, const Action& action, const Step& step) override;
  void start_over() override;
  bool refit_prior() override;
  void end_episode(const Step& step);
  /// Makes the terminal state of `mdp_` one that pays a typical reward for ever, or else an end.
  void set_ending(bool is_harmless);
  /// Of all pairs together.
  Index outcomes() const { return std::ssize(weights_) * mdp_.states(); }
  const detail::DirichletWeight& weight(Index pair, Index outcome) const {
    return weights_[pair].empty() ? unseen_ : weights_[pair][outcome];
  }
  /// Writes `value(shape)` for each outcome of each pair, and returns the place after them.
  double* write_outcomes(double* out, auto value) const;

  Options options_;
  std::optional<detail::TabulatedRewards> known_rewards_;
  NormalGamma reward_prior_;
  Index steps_ = 0;
  Index ends_ = 0;          ///< Those that `known_rewards_` did not foretell.
  Index time_ = 0;          ///< In the episode.
  Index first_length_ = 0;  ///< Of an episode, or 0 until one is over.
  bool lengths_differ_ = false;
  /// The states in which episodes have terminated, and none has gone on.
  std::set<Index> last_states_;
  FiniteMdp mdp_;
  detail::DirichletWeight unseen_;
  /// The outcomes of each pair. Empty until it is tried, while all are as `unseen_`.
  std::vector<std::vector<detail::DirichletWeight>> weights_;
  std::vector<detail::NormalGammaPotential> rewards_;
};

}  // namespace lapsrl
