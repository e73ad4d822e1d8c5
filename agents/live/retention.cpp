#include <algorithm>
#include <cmath>

#include <lapsrl/agents/live/retention.hpp>
#include <lapsrl/core/archive.hpp>

namespace lapsrl::detail {
namespace {

/// The higher, the smoother the decay and the dearer a reward: this costs four forgettings.
constexpr double rejoining = 0.75;
/// A lesson that is this many capacities old is held with a chance of 0.75^80, or 1e-10.
constexpr Index discount_reach = 20;
/// A hand-over may teach this many lessons, and so many more for each one since the last.
constexpr Index free_lessons = 1024;
constexpr Index lessons_per_credit = 16;

}  // namespace

LearnsLive& live_side_of(Agent& agent) {
  static LearnsLive defaults;
  auto* const own = dynamic_cast<LearnsLive*>(&agent);
  return own != nullptr ? *own : defaults;
}

Retention::Retention(const LiveAgentOptions& options, Agent& agent, Index features)
    : capacity_(options.discount ? std::llround(1 / (1 - *options.discount))
                                 : options.window.value_or(0)),
      discounts_(options.discount.has_value()),
      rng_(derive_seed(options.seed, 0, "discount")),
      rows_(features + 2) {
  if (discounts_ && options.window)
    throw OptionError("discount", "replaces window; give only one of them");
  attach(agent);
  const bool may_correct = options.wait || options.default_reward || options.store;
  keeps_rows_ = capacity_ > 0 || (may_correct && model_ == nullptr && !ignores_rewards_);
}

void Retention::attach(Agent& agent) {
  agent_ = &agent;
  live_ = &live_side_of(agent);
  const auto* modelled = dynamic_cast<const HasPosterior*>(&agent);
  model_ = modelled != nullptr ? &modelled->model() : nullptr;
  const auto* stating = dynamic_cast<const StatesProbabilities*>(&agent);
  ignores_rewards_ = stating != nullptr && !stating->learns();
  if (capacity_ > 0 && !live_->can_forget()) {
    throw OptionError(discounts_ ? "discount" : "window",
                      "needs an agent and a model that can forget, and these cannot");
  }
}

Index Retention::held() const {
  if (keeps_rows_) return rows_.size();
  return ignores_rewards_ ? 0 : learned_;
}

Index Retention::lesson_at(Index position) const {
  return discounts_ ? lessons_[position] : learned_ - held() + position;
}

Index Retention::position_of(Index lesson) const {
  if (!discounts_) return std::max<Index>(lesson - lesson_at(0), -1);
  return lessons_.rend() - std::find(lessons_.rbegin(), lessons_.rend(), lesson) - 1;
}

ArmReward Retention::held_at(Index position) const {
  if (keeps_rows_) {
    const auto row = rows_[position];
    const Index features = row.size() - 2;
    return {row.head(features), static_cast<Index>(row[features]), row[features + 1]};
  }
  // A factory may have given its agent data, which comes first.
  const TransitionStore& all = model_->transitions();
  const TransitionView lesson = all[all.size() - learned_ + position];
  return {lesson.observation, lesson.action_index, lesson.reward};
}

const Step& Retention::outcome(const Observation& context, double reward) {
  step_.observation = context;
  step_.reward = reward;
  return step_;
}

void Retention::teach(const Observation& context, Index action, double reward) {
  agent_->observe(context, action, outcome(context, reward));
  if (!keeps_rows_) return;
  Eigen::Map<Vector> row = rows_.push_back();
  row.head(context.size()) = context.vector();
  row.tail(2) << static_cast<double>(action), reward;
}

void Retention::learn(const Observation& context, Index action, double reward) {
  teach(context, action, reward);
  if (discounts_) lessons_.push_back(learned_);
  ++learned_;
  ++credit_;
  while (capacity_ > 0 && rows_.size() > capacity_) forget_oldest();
}

void Retention::forget_oldest() {
  const Index lesson = lesson_at(0);
  const auto [context, action, reward] = held_at(0);
  live_->forget(context, action, outcome(context, reward));
  rows_.pop_front();
  const auto correction = corrections_.extract(lesson);
  if (!discounts_) return;
  lessons_.pop_front();
  if (rng_.uniform() >= rejoining) return;
  teach(context, action, correction ? correction.mapped() : reward);
  lessons_.push_back(lesson);
}

void Retention::skip_forgotten(Index lessons) {
  if (capacity_ == 0) return;
  learned_ = std::max<Index>(lessons - capacity_ * (discounts_ ? discount_reach : 1), 0);
}

void Retention::correct(Index lesson, double reward) {
  const Index position = position_of(lesson);
  if (position < 0 || position >= held() || held_at(position).reward == reward) return;
  if (!live_->can_revise()) {
    corrections_[lesson] = reward;
    ++credit_;
    return;
  }
  live_->revise(position + (model_ != nullptr ? model_->transitions().size() - held() : 0), reward);
  if (keeps_rows_) rows_.writable(position)[rows_.length() - 1] = reward;
}

bool Retention::is_hand_over_due() const {
  return has_corrections() && held() <= free_lessons + lessons_per_credit * credit_;
}

Retention Retention::hand_over(Agent& successor, Index features, const Conversion& convert) const {
  if (held() > 0 && !keeps_rows_ && model_ == nullptr)
    throw InputError(
        "this agent has not kept its rewards, so give the problem its `slots` at the start");
  Retention next = *this;
  next.attach(successor);
  next.rows_ = Rows(features + 2);
  next.corrections_.clear();
  next.credit_ = 0;
  for (Index position = 0; position < held(); ++position) {
    const auto [context, action, reward] = held_at(position);
    const auto correction = corrections_.find(lesson_at(position));
    next.teach(convert(context), action,
               correction != corrections_.end() ? correction->second : reward);
  }
  return next;
}

void Retention::persist(Archive& archive, Index arms) {
  archive("learned", learned_);
  if (discounts_) archive("discount rng", rng_);
  persist_rows(archive, arms);
  archive.require(model_ == nullptr || model_->transitions().size() >= held(),
                  "the model holds too few rewards");
  if (discounts_) {
    std::vector<Index> lessons(lessons_.begin(), lessons_.end());
    lessons.resize(held());  // A file that lacks them has no lesson that can be corrected.
    if (archive.has("lessons")) archive("lessons", lessons);
    archive.require(std::ssize(lessons) == held(), "the lessons do not fit the rewards");
    if (archive.loading()) lessons_.assign(lessons.begin(), lessons.end());
  }
  if (!archive.has("corrected")) return;
  std::vector<Index> corrected;
  std::vector<double> rewards;
  for (const auto& [lesson, reward] : corrections_) {
    corrected.push_back(lesson);
    rewards.push_back(reward);
  }
  archive("corrected", corrected);
  archive("corrections", rewards);
  archive("credit", credit_);
  archive.require(corrected.size() == rewards.size(), "the corrections do not fit their lessons");
  for (std::size_t k = 0; archive.loading() && k < rewards.size(); ++k)
    corrections_[corrected[k]] = rewards[k];
}

void Retention::persist_rows(Archive& archive, Index arms) {
  Matrix rows = Eigen::Map<const Matrix>(rows_.data(), rows_.length(), rows_.size());
  archive("remembered", rows, rows_.length());
  if (!archive.loading()) return;
  keeps_rows_ = keeps_rows_ || rows.cols() > 0;  // As they were beside a store.
  archive.require(
      !keeps_rows_ || rows.cols() == (capacity_ > 0 ? std::min(learned_, capacity_) : learned_),
      "the window holds the wrong number of rewards");
  for (const auto row : rows.colwise()) {
    const double action = row[row.size() - 2];
    archive.require(
        action >= 0 && action < static_cast<double>(arms) && action == std::floor(action),
        "the window holds an unknown arm");
    rows_.push_back() = row;
  }
}

}  // namespace lapsrl::detail
