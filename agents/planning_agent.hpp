#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include <lapsrl/agents/abilities.hpp>
#include <lapsrl/agents/agent.hpp>
#include <lapsrl/agents/choice_schedule.hpp>
#include <lapsrl/core/advice.hpp>
#include <lapsrl/core/limits.hpp>
#include <lapsrl/core/owned.hpp>
#include <lapsrl/planners/learning_planner.hpp>

namespace lapsrl {

namespace detail {

class ArmSampler;

/// Declares the option that every PlanningAgent has.
void warmup_field(auto& field, std::optional<Index>& warmup_episodes) {
  field("warmup_episodes", warmup_episodes, Range{0, limits::episodes.high},
        "Initial episodes of random actions, skipped if the agent already has that much data. "
        "Their regret counts. Default: chosen by the model.");
}

/// Declares the option of those that draw their parameters.
void best_of_field(auto& field, Index& best_of) {
  field("best_of", best_of, Range{1, 1000},
        "Makes this many posterior draws, and acts on the one with the highest planned return. "
        "Above 1, the agent is optimistic.");
}

}  // namespace detail

/// The loop of every agent that has a model: choose parameters, plan in their world, play the
/// episode and add its data. PSRL, LaPSRL and epsilon-greedy differ only in the choice.
/// A ChoiceSchedule says when they choose.
class PlanningAgent : public Agent,
                      public HasPolicy,
                      public HasPosterior,
                      public PlaysInLanes,
                      public LearnsLive,
                      public Advisor {
 public:
  /// How often parameters are chosen in one episode before the agent, having found no plan, plays
  /// that episode at random.
  static constexpr int max_choices = 20;

  PlanningAgent(PlanningAgent&& other) noexcept;
  PlanningAgent& operator=(PlanningAgent&& other) noexcept;
  ~PlanningAgent() override;

  void begin_episode() final;
  Action act(const Observation& observation) override { return act_within(observation, {}); }
  /// Throws InputError before the first begin_episode() and past the horizon.
  Action act_within(const Observation& observation, const Mask& mask) override;
  ArmChoice choose_among(const Observation& context, const Offer& offer,
                         std::optional<Index> draws) override;
  void observe(const Observation& observation, const Action& action, const Step& step) final;
  SamplerReport sampler_report() const override { return report_; }
  PredictionReport prediction_report() const final { return model_->prediction_report(); }
  void reseed(std::uint64_t seed) override { rng_ = rng_.branch(seed); }

  /// The planner's policy in the model's estimated world. Where that takes a search, a network is
  /// trained to stand for it, in a few seconds.
  Policy policy() final;
  PosteriorDraws posterior(Index draws) const final;
  /// All lanes play one plan, which is renewed when lane 0 begins an episode.
  void switch_lane(Index lane) final;

  void check_reward(double reward) const final { model_->check_reward(reward); }
  void check_rewards(const ArmRewards& batch) const final { model_->check_rewards(batch); }
  void check_log(const Transitions& log) const final { model_->check_log(log); }
  void catch_up() final;
  bool can_forget() const final { return model_->can_forget(); }
  void forget(const Observation& observation, const Action& action, const Step& step) final;
  void add_arm() final;

  std::vector<Advice> advise(std::optional<Index> episodes) const override;

  const Model& model() const final { return *model_; }
  /// The parameters that this episode is planned on, unless choose_among() played it. Empty before
  /// the first.
  const Vector& parameters() const { return parameters_; }
  /// The number of episodes begun.
  Index episode() const { return schedule_.episode(); }
  Index warmup_episodes() const { return schedule_.warmup_episodes(); }

 protected:
  /// Throws OptionError if the planner cannot plan in the model's worlds. With `best_of` above 1,
  /// a plan's first act() has that many choices compared by Planner::value(). `draws` is whether
  /// choices stand for the posterior, and not for a point estimate.
  PlanningAgent(Owned<Model> model, Owned<Planner> planner, std::optional<Index> warmup_episodes,
                std::uint64_t seed, Index best_of = 1, bool draws = true);

  /// Overwrites `parameters` with those to plan on.
  virtual void choose(Vector& parameters) = 0;

  /// Has choose_among() draw the arms' values by an `Arms(model, arguments...)`, and not call
  /// act(), if the planner ChoosesArms.
  template <class Arms>
  void sample_arms_by(auto&... arguments) {
    arms_ = std::make_unique<Arms>(*model_, arguments...);
  }
  /// Null before that.
  detail::ArmSampler* arms() { return arms_.get(); }
  bool chooses_by_values() const { return arms_ != nullptr && arm_planner_ != nullptr; }
  /// The choice of choose_among(), within the present episode. Requires chooses_by_values() and a
  /// valid offer.
  ArmChoice draw_arm(const Observation& context, const Offer& offer, std::optional<Index> draws);

  /// What sampler_report() gives.
  SamplerReport& report() { return report_; }
  Rng& rng() { return rng_; }
  bool is_warming_up() const { return schedule_.is_warming_up(); }
  /// What choose() is called for, from 1: the episode, or the choice if those go by steps.
  Index period() const { return schedule_.period(); }

  /// The first call of a persist(): it covers the model, the planner, the counters and the stream.
  void persist_loop(Archive& archive, std::string_view name);

 private:
  bool plan_in(const World& world);
  void persist_masks(Archive& cache);
  void plan();
  /// Plans on more choices, and then again on the one with the highest value from `start`.
  void plan_on_best(const Observation& start);
  /// choose_among() by begin_episode() and act().
  ArmChoice choose_by_plans(const Observation& context, const Offer& offer,
                            std::optional<Index> draws);

  Owned<Model> model_;
  Owned<Planner> planner_;
  // The planner, where it is one of these.
  ChoosesArms* arm_planner_;
  LearningPlanner* learner_;
  std::unique_ptr<detail::ArmSampler> arms_;
  SamplerReport report_;
  detail::ChoiceSchedule schedule_;
  Rng rng_;
  Vector parameters_;
  Index best_of_;
  bool planned_ = false;
  /// There is none for these arms, or the file that it came from lacked it.
  bool plan_lost_ = false;
};

namespace detail {

/// Throws OptionError for the key "planner" unless `planner` accepts `world`, which is `whose`.
void require_fit(const Planner& planner, const World& world, std::string_view whose);

}  // namespace detail

}  // namespace lapsrl
