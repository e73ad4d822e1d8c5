#include <algorithm>
#include <cmath>

#include <lapsrl/core/finite_mdp.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/experiment/loader/known_rewards.hpp>

namespace lapsrl::detail {

std::vector<KnownRewards> known_rewards(const GroundTruth& truth, const EnvSpec& spec,
                                        const Observation& start) {
  std::vector<double> means;
  bool drawn = truth.drawn_from_prior();
  if (const auto* mdp = dynamic_cast<const FiniteMdp*>(&truth.world())) {
    drawn = spec.reward_prior.has_value();
    for (Index pair = 0; pair < mdp->rewards.size(); ++pair) {
      if (!mdp->terminal[pair / mdp->actions()]) means.push_back(mdp->rewards[pair]);
    }
  } else if (const auto* arms = dynamic_cast<const ArmValues*>(&truth.world())) {
    const Vector& values = arms->values(start);
    means.assign(values.begin(), values.end());
  }
  if (means.size() < 2) return {};
  std::ranges::sort(means);
  if (drawn) {
    // Among a few, or under heavy tails, even the median strays from a prior that is right.
    const double median = means[(means.size() - 1) / 2];
    const bool is_bandit = !spec.is_tabular();
    if (!is_bandit && means.size() < 6) return {};
    return {{start, median, is_bandit ? median : -infinity, infinity}};
  }
  const auto best = std::ranges::lower_bound(means, means.back());
  return {{start, *best, best != means.begin() ? best[-1] : -infinity, *best - means.front()}};
}

std::vector<KnownRewards> known_rewards(const DecisionLog& log) {
  constexpr Index sampled_rows = 20;
  const std::optional<double>& mean = log.problem.reward_mean;
  if (!mean) return {};
  if (log.contexts.cols() == 0) return {{{}, *mean, *mean, infinity}};
  std::vector<KnownRewards> known = {
      {Vector(log.contexts.colwise().mean().transpose()), *mean, *mean, infinity}};
  const auto rewards = Eigen::ArrayXd::Map(log.rewards.data(), log.rows());
  const double noise = log.problem.noise_std.value_or(std::sqrt((rewards - *mean).square().mean()));
  for (Index row = 0; row < std::min(log.rows(), sampled_rows); ++row) {
    const double at_least = log.rewards[row] - 5 * noise;
    known.push_back({log.context(row), at_least, -infinity, infinity});
  }
  return known;
}

}  // namespace lapsrl::detail
