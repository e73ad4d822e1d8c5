#pragma once

#include <lapsrl/core/numerics/outliers.hpp>
#include <lapsrl/core/reward_doubts.hpp>
#include <lapsrl/core/transition_store.hpp>
#include <lapsrl/models/networks/visits.hpp>

namespace lapsrl::detail {

/// The part of a reward that is peculiar to a neighbourhood of states, beside what a network gives.
/// Its prior is Gaussian, and n visits there divide its variance by 1 + n. Visits elsewhere do not,
/// while they do teach a network that all rewards are alike.
///
/// The prior's deviation is about that of the rewards. While they are only costs, it is many times
/// theirs, or no prize could be worth a search. It comes down from there as prizes recur.
class LocalRewards final : public RewardDoubts {
 public:
  /// `search_scale` replaces the deviation that it has during such a search.
  LocalRewards(const EnvSpec& spec, std::optional<double> search_scale);

  /// Is told of each transition in turn. The `store` starts with those before it.
  void announce(const TransitionStore& store, const Action& action, const Step& step);

  void measure(const Matrix& states, Vector& deviations, Matrix* slopes) const override;
  bool is_searching() const override { return is_searching_; }
  std::optional<Prize> first_prize() const override { return first_prize_; }

 private:
  void add_reward(double reward);
  bool ends_search(double reward) const;
  void take_first_prize(const Step& step);
  /// The least deviation after a prize.
  double hope() const;
  void measure_states();
  void measure_rewards(const TransitionStore& store, const Action& action, const Step& step);

  Index states_;
  Index horizon_;
  std::optional<double> search_scale_;
  Outliers seen_;  ///< The entries of a state, and then the reward of a step that is no end.
  Visits visits_;
  Index size_ = 0;
  Index measured_size_ = 0;
  double deviation_ = 0;
  bool is_searching_ = true;
  std::optional<Prize> first_prize_;
  double gain_ = 0;  ///< Of that prize over the costs, for one step.
  double costs_width_ = 0;
  double prizes_ = 0;
  double trend_ = 0;  ///< A running mean of the rewards.
  double trend_squares_ = 0;
  mutable Eigen::ArrayXd counts_;
};

}  // namespace lapsrl::detail
