#include <algorithm>

#include <lapsrl/planners/learning/experience.hpp>

namespace lapsrl::detail {

Experience::Experience(const EnvSpec& spec)
    : states_(spec.observation_space.dimension()),
      actions_(spec.action_space),
      horizon_(spec.horizon),
      outliers_(states_ + 2) {}

void Experience::take_in(const TransitionStore& store, const std::optional<Prize>& prize) {
  store_ = &store;
  for (; size_ < store.size(); ++size_) {
    const TransitionView step = store[size_];
    for (Index j = 0; j < states_; ++j) outliers_.add(j, step.observation[j]);
    ends_ += step.terminated ? 1 : 0;
    if (prize && size_ == prize->transition)
      outliers_.believe(reward_quantity(step.terminated), step.reward);
    if (prize && size_ >= prize->transition && step.reward > prize->bar) prizes_.push_back(size_);
    outliers_.add_reward(reward_quantity(step.terminated), step.reward, horizon_);
  }
  size_ = store.size();
}

double Experience::reward_width() const {
  const ValueRange& usual = outliers_.range(reward_quantity(false));
  const ValueRange& at_ends = outliers_.range(reward_quantity(true));
  if (ends_ == 0 || ends_ == size_) return ends_ == 0 ? usual.width() : at_ends.width();
  return std::max(usual.high, at_ends.high) - std::min(usual.low, at_ends.low);
}

void Experience::sample(Index count, double prize_share, Rng& rng, Transitions& batch) {
  constexpr double common = 0.1;  // A share of all steps, at which prizes need no help.
  constexpr double longest_way = 300;
  const auto prizes = static_cast<double>(prizes_.size());
  prize_share *= 1 - prizes / (common * static_cast<double>(size_));
  const Index recent = std::min<Index>(size_, 2000);
  rows_.resize(count);
  for (Index& row : rows_) {
    if (prizes > 0 && rng.uniform() < prize_share) {
      const auto back = static_cast<Index>(longest_way * square(rng.uniform()));
      row = std::max<Index>(prizes_[rng.index(std::ssize(prizes_))] - back, 0);
    } else {
      row = size_ - 1 - rng.index(rng.uniform() < 0.5 ? recent : size_);
    }
  }
  gather(batch);
}

void Experience::newest(Transitions& batch) {
  rows_.assign(1, size_ - 1);
  gather(batch);
}

void Experience::gather(Transitions& batch) const {
  store_->gather(rows_, batch);
  outliers_.tame(batch.states);
  outliers_.tame(batch.next_states);
  for (Index k = 0; k < batch.rewards.size(); ++k)
    batch.rewards[k] = outliers_.tamed(reward_quantity(batch.terminated[k]), batch.rewards[k]);
  if (actions_.is_discrete()) return;
  for (Index j = 0; j < batch.actions.cols(); ++j)
    batch.actions.col(j) =
        batch.actions.col(j).cwiseMax(actions_.low()[j]).cwiseMin(actions_.high()[j]);
}

void Experience::extend(Index steps, double discount, Transitions& batch, Vector& discounts) const {
  discounts.setConstant(batch.rewards.size(), discount);
  for (Index k = 0; k < discounts.size(); ++k) {
    for (Index row = rows_[k]; row + 1 < rows_[k] + steps && store_->has_successor(row);) {
      const TransitionView step = (*store_)[++row];
      batch.rewards[k] +=
          discounts[k] * outliers_.tamed(reward_quantity(step.terminated), step.reward);
      batch.next_states.row(k) = step.next_observation;
      batch.terminated[k] = step.terminated;
      discounts[k] *= discount;
    }
    if (batch.terminated[k]) discounts[k] = 0;
  }
  if (steps > 1) outliers_.tame(batch.next_states);
}

}  // namespace lapsrl::detail
