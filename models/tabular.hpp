#pragma once

#include <optional>
#include <vector>

#include <lapsrl/core/finite_states.hpp>
#include <lapsrl/core/limits.hpp>
#include <lapsrl/core/sparse_mdp.hpp>
#include <lapsrl/models/scales/reward_reach.hpp>
#include <lapsrl/models/scales/scaled_model.hpp>
#include <lapsrl/models/tables/episode_ends.hpp>
#include <lapsrl/models/tables/surprises.hpp>
#include <lapsrl/models/tables/table_blocks.hpp>
#include <lapsrl/models/tables/tabulated_rewards.hpp>

namespace lapsrl {

struct TabularOptions {
  std::optional<double> concentration{};
  std::optional<NormalGamma> reward_prior{};

  void fields(auto& field) {
    field("concentration", concentration, limits::concentration,
          "The concentration per next state of the Dirichlet prior on transitions. If left out, "
          "the one that the environment draws from, or else it is learned.");
    field("reward_prior", reward_prior,
          "The prior of each reward's mean and precision. If left out, the one that the "
          "environment draws from, or else it is learned.");
  }
};

/// Each pair of a state and an action has a Dirichlet over its outcomes, and a Gaussian reward of
/// unknown mean and precision. The outcomes are the next states and, if the environment may
/// terminate, one more for that, which is a terminal state after all others in the world. Where
/// the spec has a reward function, that gives the rewards, unless the options have a prior for
/// them.
///
/// The Dirichlet is drawn as the outcomes seen, each with a Gamma weight, and a few more from the
/// prior. So the parameters, those of TableBlocks, grow with the data, and a world is sparse.
///
/// With a learned concentration, a draw is sure of most transitions, and a wrong one can send an
/// agent round in circles. It is then renewed once a pair's tries have doubled (Ouyang et al.,
/// 2017).
class Tabular final : public ScaledModel, public StatesRewardReach, public TimesDraws {
 public:
  using Options = TabularOptions;

  /// Throws InputError unless states and actions are finite.
  explicit Tabular(const EnvSpec& spec, const Options& options = {});
  const Options& options() const { return options_; }
  static bool suits(const EnvSpec& spec);

  std::string_view name() const override { return "tabular"; }
  Index blocks() const override { return table_.size(); }
  const Potential& block(Index i) const override { return table_[i]; }
  bool rests(Index block) const override;
  const SparseMdp& world(const Vector& parameters) override;
  const SparseMdp& last_world(const Vector& parameters) override;
  bool is_world_outgrown() const override { return is_outgrown_; }
  bool is_draw_paid() const override;

  bool has_exact_posterior() const override { return true; }
  void draw_exact(Rng& rng, Vector& parameters) const override { table_.draw(rng, parameters); }
  /// Those of the posterior's mean MDP or, with a learned concentration, of the frequencies seen.
  void point_estimate(Vector& parameters) const override { table_.estimate(parameters); }
  /// With a learned concentration, it shuns the pairs that are untried.
  std::unique_ptr<World> estimated_world() override;
  RewardReach reward_reach(const Observation& context) const override;

  /// Without a stated `concentration`: the weight of a pair's prior in all, beside a weight of 1
  /// for each of its tries.
  double learned_concentration() const { return surprises_.concentration(); }

 private:
  void add(const Observation& observation, const Action& action, const Step& step) override;
  void start_over() override;
  bool refit_prior() override;
  void persist_state(Archive& archive) override;
  Index layout() const override { return 1; }
  bool succeeds(std::string_view model) const override;

  bool learns_sparsity() const { return !options_.concentration; }
  /// The outcomes that the prior allows are the first so many.
  Index possible_outcomes() const;
  void fill(SparseMdp& mdp, const Vector& parameters);
  /// Appends this pair. With no `rng`, it is the point estimate.
  void add_to_world(SparseMdp& mdp, Index pair, const Vector& parameters, Rng* rng);
  // These append the prior's outcomes to `outcomes_`, with their weights.
  void draw_stated_prior(double seen_weight, Rng& rng);
  /// Returns the sum of their rewards times those.
  double draw_surprises(double seen_weight, Rng& rng);
  double draw_prize(Rng& rng) const;
  /// Makes the terminal state one that pays a typical reward for ever, or else an end.
  void set_ending(SparseMdp& mdp, bool is_harmless) const;

  Options options_;
  FiniteStates states_;
  std::optional<detail::TabulatedRewards> known_rewards_;
  detail::LearnedRewards rewards_;
  SparseMdp mdp_;
  detail::TableBlocks table_;
  detail::Surprises surprises_;
  detail::EpisodeEnds episodes_;
  Index world_steps_ = -1;  ///< The transitions that the last world knew, if there was one.
  Index turn_ = 0;          ///< The first block whose turn it is to move.
  bool is_outgrown_ = false;
  std::vector<SparseMdp::Outcome> outcomes_;
};

}  // namespace lapsrl
