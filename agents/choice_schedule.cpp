#include <algorithm>

#include <lapsrl/agents/choice_schedule.hpp>
#include <lapsrl/core/archive.hpp>

namespace lapsrl::detail {

namespace {

constexpr Index least_foresight = 25;

}  // namespace

ChoiceSchedule::ChoiceSchedule(const Model& model, Index warmup_episodes)
    : model_(&model),
      timer_(dynamic_cast<const TimesDraws*>(&model)),
      warmup_episodes_(warmup_episodes) {}

bool ChoiceSchedule::is_warming_up() const {
  constexpr Index most_steps = 200;  // For each episode, where one may never end.
  if (episode_ > warmup_episodes_) return false;
  const TransitionStore& data = model_->transitions();
  const Index steps = spec().has_time_limit ? spec().horizon : most_steps;
  return std::max(data.ends(), data.size() / steps) < warmup_episodes_;
}

bool ChoiceSchedule::is_choice_due() const {
  if (is_warming_up()) return false;
  if (pace_) return model_->transitions().size() >= next_choice_;
  if (spec().continuing) return steps_left_ == 0;
  if (timer_ != nullptr && timer_->is_world_outgrown()) return true;
  return !spec().has_time_limit && leads() && time_ > 0 && time_ % foresight_ == 0;
}

Index ChoiceSchedule::head_start() const {
  return model_->blocks() > 0 && model_->block(0).traits().rugged ? least_foresight : 0;
}

bool ChoiceSchedule::begin_period_if_due() {
  if (!is_choice_due()) return false;
  steps_left_ = ++periods_ + head_start();
  return true;
}

void ChoiceSchedule::begin_plan() {
  foresight_ = std::min(std::max(2 * longest_episode_, least_foresight), spec().horizon);
}

void ChoiceSchedule::charge(Index cost) {
  constexpr Index budget_of_step = 1024;
  if (!pace_) return;
  next_choice_ =
      std::max(model_->transitions().size() + *pace_, next_choice_ + cost / budget_of_step);
}

void ChoiceSchedule::count_step() {
  if (steps_left_ > 0) --steps_left_;
  longest_episode_ = std::max(longest_episode_, ++time_);
}

void ChoiceSchedule::persist(Archive& archive) {
  archive("episode", episode_);
  archive("time", time_);
  if (pace_ && archive.has("next choice")) archive("next choice", next_choice_);
  if (goes_by_steps() && archive.has("periods")) {
    archive("periods", periods_);
    archive("steps left", steps_left_, 0, periods_ + head_start());
  }
  if (!spec().has_time_limit && archive.has("foresight")) {
    archive("longest episode", longest_episode_);
    archive("foresight", foresight_, 1);
  }
  if (archive.loading() && spec().has_time_limit) time_ = std::min(time_, spec().horizon);
}

}  // namespace lapsrl::detail
