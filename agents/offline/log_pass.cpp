#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <lapsrl/agents/offline/log_pass.hpp>
#include <lapsrl/core/numerics/deviation.hpp>
#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/models/shared_arms.hpp>

namespace lapsrl::detail {
namespace {

/// The regression of the doubly robust estimate. It works in units of the log's own rewards, and
/// takes any value that a log may hold.
class RewardGuess {
 public:
  explicit RewardGuess(const DecisionLog& log)
      : model_(log.problem.spec(), options_for(log.problem)) {
    const Eigen::Map<const Eigen::ArrayXd> rewards(log.rewards.data(), log.rows());
    low_ = rewards.minCoeff();
    high_ = rewards.maxCoeff();
    if (log.problem.binary_rewards) return;
    center_ = rewards.mean();
    scale_ = std::max(detail::deviation_of(rewards), positive.low);
  }

  double predict(const Observation& context, Index arm) const {
    return std::clamp(center_ + scale_ * model_.expected_reward(bounded(context), arm), low_,
                      high_);
  }

  /// For a policy with these `probabilities`, from the `context` of an offer. So that a large offer
  /// costs little, unlikely arms are sampled systematically, which adds no bias.
  double predict(Observation context, const Offer& offer, const Vector& probabilities,
                 Rng& rng) const {
    constexpr double least_share = 1.0 / 16;
    double until_next = least_share * rng.uniform();
    double total = center_;  // The shares sum to 1 only on average, so they leave this out.
    for (Index k = 0; k < offer.size(); ++k) {
      if (probabilities[k] < least_share) {
        until_next -= probabilities[k];
        if (until_next >= 0) continue;
        until_next += least_share;
      }
      offer.show(k, context);
      total +=
          std::max(probabilities[k], least_share) * (predict(context, offer.arms[k]) - center_);
    }
    return total;
  }

  /// Learns the last of the rows `so_far`. It forgets old ones, so as not to hold a long log twice
  /// more.
  void learn(const DecisionLog& log, std::span<const Index> so_far) {
    const Step newest = lesson(log, so_far.back());
    model_.observe(newest.observation, log.actions[so_far.back()], newest);
    const Index kept = std::max<Index>(5'000'000 / (newest.observation.size() + 10), 100);
    if (std::ssize(so_far) <= kept) return;
    const Index old = so_far[so_far.size() - 1 - kept];
    const Step oldest = lesson(log, old);
    model_.forget(oldest.observation, log.actions[old], oldest);
  }

 private:
  static SharedArmsOptions options_for(const BanditProblem& problem) {
    if (problem.binary_rewards) return {.own_std = 0.5};
    return {.own_std = 0.5, .noise_std = 1, .reward_scale = 1, .reward_mean = 0};
  }
  static Observation bounded(const Observation& context) {
    return context.vector().cwiseMin(1e9).cwiseMax(-1e9);
  }

  Step lesson(const DecisionLog& log, Index row) const {
    return {.observation = bounded(log.context(row)),
            .reward = (log.rewards[row] - center_) / scale_};
  }

  SharedArms model_;
  double center_ = 0;
  double scale_ = 1;
  double low_;
  double high_;
};

}  // namespace

Index training_rows(const DecisionLog& log, const OfflineOptions& options) {
  return std::llround(options.train_share * static_cast<double>(log.rows()));
}

// By Bernstein's inequality, a uniform log fails this at most once in a million.
void check_uniform(const DecisionLog& log, std::span<const Index> rows) {
  const std::vector<std::string>& arms = log.problem.arms;
  Eigen::ArrayXd counts = Eigen::ArrayXd::Zero(std::ssize(arms));
  Eigen::ArrayXd expected = counts;
  Eigen::ArrayXd variances = counts;
  for (const Index row : rows) {
    ++counts[log.actions[row]];
    if (log.eligible.empty()) continue;
    const double chance = log.propensity(row);
    expected(log.eligible[row]) += chance;
    variances(log.eligible[row]) += chance * (1 - chance);
  }
  if (log.eligible.empty()) {
    expected.setConstant(counts.mean());
    variances = expected * (1 - log.propensity(0));
  }
  const double log_odds = std::log(2e6 * static_cast<double>(arms.size()));
  const Eigen::ArrayXd excess = (counts - expected).abs() - (2 * variances * log_odds).sqrt();
  Index worst = 0;
  if (excess.maxCoeff(&worst) <= 2 * log_odds / 3) return;
  throw InputError(fmt::format(
      "the log has no propensities, and its arms were not chosen uniformly: {} has {} rows, where "
      "about {:.0f} are expected. Name the column of each action's chance as `propensity`{}",
      quote(arms[worst]), counts[worst], expected[worst],
      log.likely_propensity.empty() ? "" : "; it may be " + quote(log.likely_propensity)));
}

Pass play_log(const Contestant& contestant, const DecisionLog& log, std::span<const Index> rows,
              const OfflineOptions& options) {
  const Index first = training_rows(log, options);
  double least = 1;
  for (const Index row : rows.subspan(first)) least = std::min(least, log.propensity(row));
  const double floor = options.propensity_floor.value_or(least);
  Rng rejection(derive_seed(options.seed, 0, "rejection"));
  Rng arm_sampling(derive_seed(options.seed, 0, "regression"));
  RewardGuess guess(log);
  Offer offer;
  Vector probabilities;

  const Index scored = log.rows() - first;
  Pass pass{.rewards = Eigen::ArrayXd(scored),
            .weights = Eigen::ArrayXd(scored),
            .doubly_robust = Eigen::ArrayXd(scored),
            .uncovered = std::vector<double>(log.problem.arms.size())};
  const auto score = [&](Index place, Index row, const Step& step) {
    log.fill_offer(row, offer);
    Observation context = step.observation;
    // The logged arm's features would give the action away.
    for (Index j = context.size() - offer.features.rows(); j < context.size(); ++j) context[j] = 0;
    contestant.choose(row, context, offer, probabilities);
    const Index logged = log.actions[row];
    const double weight = probabilities[offer.position(logged)] / log.propensity(row);
    const double error = weight > 0 ? step.reward - guess.predict(step.observation, logged) : 0;
    pass.rewards[place] = step.reward;
    pass.weights[place] = weight;
    pass.doubly_robust[place] =
        guess.predict(std::move(context), offer, probabilities, arm_sampling) + weight * error;
    for (Index k = 0; k < offer.size(); ++k) pass.uncovered[offer.arms[k]] += probabilities[k];
    pass.uncovered[logged] -= weight;
    pass.matches_under_floor += weight * floor > 1 + 1e-12 ? 1 : 0;
    // A row is then kept with the chance `floor`, whatever its context and the agent's choice, so
    // the kept rows are distributed as if the agent had played them.
    return rejection.uniform() < floor * weight;
  };
  for (Index place = 0; place < log.rows(); ++place) {
    if (options.poll) options.poll();
    const Index row = rows[place];
    const Step step = log.step(row);
    const bool is_kept = place >= first && score(place - first, row, step);
    if (is_kept) pass.replayed.push_back(step.reward);
    if (contestant.learn && (place < first || (is_kept && options.learn)))
      contestant.learn(row, step);
    guess.learn(log, rows.first(place + 1));
  }
  return pass;
}

}  // namespace lapsrl::detail
