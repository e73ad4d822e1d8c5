#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/format.h>

#include <lapsrl/agents/detail/log_pass.hpp>
#include <lapsrl/agents/offline.hpp>
#include <lapsrl/core/detail/phrases.hpp>
#include <lapsrl/core/math.hpp>

namespace lapsrl {
namespace {

using detail::Pass;

/// Under this many rows, or this effective sample size, estimates draw a warning.
constexpr double few_rows = 100;

/// The mean of `term(weight, reward)` over the rows.
RunningMean mean_over(const Pass& pass, auto term) {
  RunningMean mean;
  for (std::size_t i = 0; i < pass.weights.size(); ++i) {
    mean.add(term(pass.weights[i], pass.rewards[i]));
  }
  return mean;
}

/// `value` with Student's t interval as from `count` values. Values that were all alike give none.
Estimate with_interval(double value, double error, double count) {
  if (count < 2 || error == 0) return {value};
  const double margin = detail::student_critical(std::llround(count)) * error;
  return {value, detail::finite_interval(value - margin, value + margin)};
}

Estimate mean_reward(const RunningMean& rewards, bool binary) {
  const auto count = static_cast<double>(rewards.count());
  if (!binary) return with_interval(rewards.mean(), rewards.standard_error(), count);
  return {rewards.mean(), wilson_interval(rewards.mean(), count)};
}

/// That of `a` minus `b` from their own intervals, so that the three agree (Newcombe's method).
std::optional<Interval> difference_interval(const Estimate& a, const Estimate& b,
                                            double correlation) {
  const auto margin = [&](double x, double y) {
    return std::sqrt(std::max(x * x + y * y - 2 * correlation * x * y, 0.0));
  };
  const double difference = a.value - b.value;
  return detail::finite_interval(
      difference - margin(a.value - a.interval->low, b.interval->high - b.value),
      difference + margin(a.interval->high - a.value, b.value - b.interval->low));
}

/// Fills in the estimates that weight the matches. Requires one.
void add_weighted(const Pass& pass, const RunningMean& logged, bool binary, OfflineResult& result) {
  const double scale = result.mean_weight;
  const double worth = result.effective_sample_size;
  const RunningMean weighted = mean_over(pass, [](double w, double r) { return w * r; });
  result.ipw = with_interval(weighted.mean(), weighted.standard_error(), worth);

  // The clamp only undoes rounding, which would give equal rewards a spread.
  double low = infinity;
  double high = -infinity;
  for (std::size_t i = 0; i < pass.weights.size(); ++i) {
    if (pass.weights[i] == 0) continue;
    low = std::min(low, pass.rewards[i]);
    high = std::max(high, pass.rewards[i]);
  }
  const double value = std::clamp(weighted.mean() / scale, low, high);

  // By the delta method, the error of the ratio is the mean of these terms.
  const auto influence = [&](double w, double r) { return w / scale * (r - value); };
  const RunningMean errors = mean_over(pass, influence);
  const RunningMean paired =
      mean_over(pass, [&](double w, double r) { return influence(w, r) - r; });
  const double advantage = value - result.logged.value;
  if (!binary) {
    // A few matches may have missed the rare rewards, which the whole log shows. Four imagined
    // rewards of its variance allow for that, as in Agresti and Coull's interval.
    const double unseen = worth < few_rows ? 2 * logged.standard_error() *
                                                 std::sqrt(static_cast<double>(result.rows)) / worth
                                           : 0;
    const double count = low < high ? worth : 0;
    result.self_normalized =
        with_interval(value, std::hypot(errors.standard_error(), unseen), count);
    result.advantage = with_interval(advantage, std::hypot(paired.standard_error(), unseen), count);
    return;
  }
  // Wilson's interval follows the skew near 0 and 1. Its trials are those that have this error.
  const double trials = low < high ? value * (1 - value) / square(errors.standard_error()) : worth;
  result.self_normalized = {value,
                            wilson_interval(value, trials > 0 ? std::min(trials, worth) : worth)};
  const double own = errors.standard_error();
  const double other = logged.standard_error();
  const double correlation =
      low < high
          ? (square(own) + square(other) - square(paired.standard_error())) / (2 * own * other)
          : 0;
  result.advantage = {advantage,
                      difference_interval(*result.self_normalized, result.logged, correlation)};
}

Index paying_matches(const Pass& pass) {
  Index ones = 0;
  for (std::size_t i = 0; i < pass.weights.size(); ++i)
    ones += pass.weights[i] * pass.rewards[i] > 0 ? 1 : 0;
  return ones;
}

/// For rewards of 0 or 1: whether the matches have few of either.
bool has_rare_outcome(const Pass& pass, const OfflineResult& result) {
  constexpr Index few_events = 10;
  const Index ones = paying_matches(pass);
  return std::min(ones, result.matches - ones) < few_events;
}

Estimate doubly_robust(const Pass& pass, const RunningMean& logged, bool binary,
                       const OfflineResult& result) {
  const double worth = result.effective_sample_size;
  double error = pass.doubly_robust.standard_error();
  // Matches that missed the rare rewards have small errors, which the whole log's variance
  // corrects.
  if (worth < few_rows || (binary && has_rare_outcome(pass, result)))
    error = std::max(error,
                     logged.standard_error() * std::sqrt(static_cast<double>(result.rows) / worth));
  return with_interval(pass.doubly_robust.mean(), error, worth);
}

std::vector<std::string> doubts(const Pass& pass, const OfflineResult& result,
                                const BanditProblem& problem) {
  const std::string neglected =
      quote(problem.arms[std::ranges::max_element(pass.uncovered) - pass.uncovered.begin()]);
  if (result.matches == 0) {
    return {fmt::format(
        "it never chose the logged action, and mostly chose {}, so the log says nothing of it",
        neglected)};
  }
  std::vector<std::string> warnings;
  const auto matches = static_cast<double>(result.matches);
  if (matches < few_rows) {
    warnings.push_back(fmt::format(
        "it chose the logged action in only {} rows, too few to trust the intervals", matches));
  } else if (result.effective_sample_size < std::max(few_rows, matches / 10)) {
    warnings.push_back(fmt::format(
        "poor overlap: a few rare actions carry the weight, so its {} matches are worth {:.0f} "
        "rows, and the intervals may be too narrow",
        matches, result.effective_sample_size));
  }
  if (matches >= few_rows && static_cast<double>(result.replayed) < few_rows) {
    warnings.push_back(
        fmt::format("replay kept only {} of its {} matches, as the least propensity is small. A "
                    "`propensity_floor` keeps more",
                    result.replayed, matches));
  }
  if (pass.matches_under_floor > 0) {
    warnings.push_back(
        fmt::format("{} of its matches have a propensity under the floor, so replay gives them too "
                    "little weight",
                    pass.matches_under_floor));
  }
  const RunningMean weights = mean_over(pass, [](double w, double /*r*/) { return w; });
  if (result.rows > 1 && std::abs(weights.mean() - 1) > 4 * weights.standard_error() + 0.01) {
    warnings.push_back(fmt::format(
        "its weights average {:.3g} and not 1, so the estimates are biased: {}the propensities are "
        "wrong",
        weights.mean(),
        weights.mean() < 1
            ? fmt::format("it chooses {} where the log rarely or never does, or ", neglected)
            : ""));
  }
  if (problem.binary_rewards && matches >= few_rows && has_rare_outcome(pass, result)) {
    warnings.push_back(fmt::format("{} of its {} matches paid 1, so the interval of IPW is rough",
                                   paying_matches(pass), matches));
  }
  return warnings;
}

OfflineResult summarize(const Pass& pass, const DecisionLog& log) {
  const bool binary = log.problem.binary_rewards;
  const RunningMean logged = mean_over(pass, [](double /*w*/, double r) { return r; });
  OfflineResult result{
      .rows = std::ssize(pass.weights),
      .matches = std::ranges::count_if(pass.weights, [](double weight) { return weight > 0; }),
      .replayed = pass.replayed.count(),
      .logged = mean_reward(logged, binary)};
  if (result.replayed > 0) result.replay = mean_reward(pass.replayed, binary);
  if (result.matches > 0) {
    const Eigen::Map<const Vector> weights(pass.weights.data(), result.rows);
    result.mean_weight = weights.mean();
    result.effective_sample_size = square(weights.sum()) / weights.squaredNorm();
    add_weighted(pass, logged, binary, result);
    result.doubly_robust = doubly_robust(pass, logged, binary, result);
  }
  result.warnings = doubts(pass, result, log.problem);
  return result;
}

}  // namespace

void check_offline(const DecisionLog& log, const OfflineOptions& options) {
  validated(options);
  log.check();
  if (log.rows() == 0) throw InputError("the log is empty");
  const Index first = detail::training_rows(log, options);
  if (first == log.rows()) {
    throw OptionError("train_share", fmt::format("leaves none of the {} rows to score", first));
  }
  if (!log.propensities.empty()) return;
  if (options.propensity_floor) {
    throw OptionError("propensity_floor", "has no effect on a log without propensities");
  }
  detail::check_uniform(log, first);
}

OfflineResult evaluate_offline(Agent& agent, const DecisionLog& log,
                               const OfflineOptions& options) {
  check_offline(log, options);
  const auto choose = [&](Index /*row*/, const Observation& context, const Offer& offer,
                          Vector& chances) {
    const Index position = agent.choose_among(context, offer, {}).position;
    if (position < 0 || position >= offer.size())
      throw Error("the agent chose no arm of the offer");
    chances = Vector::Unit(offer.size(), position);
  };
  const auto learn = [&](Index row, const Step& step) {
    agent.observe(step.observation, log.actions[row], step);
  };
  return summarize(detail::play_log({choose, learn}, log, options), log);
}

OfflineResult evaluate_policy(const DecisionLog& log, Index policy, const OfflineOptions& options) {
  check_offline(log, options);
  if (policy < 0 || policy >= std::ssize(log.policies))
    throw InputError(fmt::format("the log has no policy number {}", policy));
  const auto choose = [&](Index row, const Observation& /*context*/, const Offer& offer,
                          Vector& chances) {
    chances = log.policies[policy].chances.row(row)(offer.arms);
    chances /= chances.sum();
  };
  return summarize(detail::play_log({choose, [](Index, const Step&) {}}, log, options), log);
}

}  // namespace lapsrl
