#pragma once

#include <optional>

#include <lapsrl/agents/lanes/lane_clocks.hpp>
#include <lapsrl/models/model.hpp>

namespace lapsrl::detail {

/// A PlanningAgent's clock: when it chooses new parameters, and how far it then plans. That is at
/// the start of each episode and for all of it, except as follows.
///
/// - A continuing task has no episodes to choose by. There the k-th choice is kept for k steps, so
///   plans grow long enough to go anywhere, and T steps take about sqrt(2 T) choices. A network's
///   is kept a little longer, as it is dear to draw and to plan in, and one step teaches it little.
/// - With no time limit, a choice is kept for as many steps as its plan looks ahead, at most.
/// - With a pace, there is a choice every so many steps. One that has cost more than those steps'
///   budget, as a cold start does, is kept until later steps have paid for it.
/// - A model that TimesDraws may drop a choice early, or keep it for the next episode.
/// - Where episodes of several steps are played side by side, only those of lane 0 count.
class ChoiceSchedule {
 public:
  /// The model must outlast it.
  ChoiceSchedule(const Model& model, Index warmup_episodes);
  void set_pace(Index steps) { pace_ = steps; }

  /// The number begun.
  Index episode() const { return episode_; }
  Index warmup_episodes() const { return warmup_episodes_; }
  /// The steps taken in this episode.
  Index time() const { return time_; }
  /// What a choice is for, from 1: the episode, or the choice itself if those go by steps.
  Index period() const { return goes_by_steps() ? periods_ : episode_; }
  /// The horizon of the present plan, where the task has no time limit.
  Index foresight() const { return foresight_; }

  /// The warm-up ends early once the model has as many episodes, or as many steps as they could.
  bool is_warming_up() const;
  bool is_at_time_limit() const { return spec().has_time_limit && time_ == spec().horizon; }
  /// Whether choices take no notice of episodes.
  bool goes_by_steps() const { return pace_ || spec().continuing; }
  /// Whether the present episode began with a choice.
  bool chooses_for_episode() const { return !goes_by_steps() && leads(); }
  /// Whether the next episode may go on with the present plan.
  bool is_choice_unpaid() const { return timer_ != nullptr && !timer_->is_draw_paid(); }
  /// Whether the present plan may still be played.
  bool is_plan_in_use() const {
    return goes_by_steps() || timer_ != nullptr || !is_at_time_limit();
  }

  void begin_episode() {
    episode_ += leads() ? 1 : 0;
    time_ = 0;
  }
  void switch_lane(Index lane) { lanes_.switch_to(lane, time_, spec().horizon); }
  /// No step may follow in this episode, unless it is restarted.
  void end_episode() { time_ = spec().horizon; }
  void restart_episode() { time_ = 0; }
  /// Whether the next step needs a new choice, apart from that of a new episode. If so, a period
  /// begins.
  bool begin_period_if_due();
  /// Sets the foresight.
  void begin_plan();
  /// Of the choice that began this period, in gradients of single observations.
  void charge(Index cost);
  void count_step();

  void persist(Archive& archive);

 private:
  const EnvSpec& spec() const { return model_->spec(); }
  bool leads() const { return lanes_.present() == 0 || spec().horizon == 1; }
  bool is_choice_due() const;
  /// The steps by which each period of a continuing task is longer than its number.
  Index head_start() const;

  const Model* model_;
  const TimesDraws* timer_;  ///< The model, if it is one.
  Index warmup_episodes_;
  std::optional<Index> pace_;
  Index episode_ = 0;
  Index time_ = 0;
  LaneClocks lanes_;
  Index longest_episode_ = 0;
  Index foresight_ = 1;
  Index periods_ = 0;
  Index steps_left_ = 0;   ///< Of this period, without a pace.
  Index next_choice_ = 0;  ///< With a pace: the number of transitions at which it is due.
};

}  // namespace lapsrl::detail
