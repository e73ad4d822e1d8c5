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
/// that, or no prize could be worth a search.
class LocalRewards final : public RewardDoubts {
 public:
  /// `prize` replaces the deviation that it has during such a search.
  LocalRewards(const EnvSpec& spec, std::optional<double> prize);

  /// Is told of each transition just before it joins the `earlier` ones.
  void announce(const TransitionStore& earlier, const Action& action, const Step& step);

  void measure(const Matrix& states, Vector& deviations, Matrix* slopes) const override;
  bool is_searching() const override { return is_searching_; }
  std::optional<double> first_prize() const override { return first_prize_; }

 private:
  void measure_states();
  void measure_rewards(const TransitionStore& earlier, const Action& action, const Step& step);

  Space actions_;
  Index states_;
  Index horizon_;
  std::optional<double> given_prize_;
  Outliers seen_;  ///< The entries of a state, and then the reward.
  Visits visits_;
  Index measured_size_ = 0;
  double deviation_ = 0;
  bool is_searching_ = true;
  std::optional<double> first_prize_;
  mutable Eigen::ArrayXd counts_;
};

}  // namespace lapsrl::detail
