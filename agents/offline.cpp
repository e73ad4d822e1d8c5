#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/format.h>

#include <lapsrl/agents/abilities.hpp>
#include <lapsrl/agents/bandits/propensity.hpp>
#include <lapsrl/agents/live_agent.hpp>
#include <lapsrl/agents/offline.hpp>
#include <lapsrl/agents/offline/log_pass.hpp>
#include <lapsrl/agents/offline/score_interval.hpp>
#include <lapsrl/core/text/phrases.hpp>

namespace lapsrl {
namespace {

using detail::Pass;

/// Under this many rows, or this effective sample size, estimates draw a warning.
constexpr double few_rows = 100;

/// Whether the mean weight is further from 1 than chance and rounded propensities explain.
bool is_mean_weight_off(const Pass& pass, const OfflineResult& result) {
  if (result.rows < 2) return false;
  constexpr double rounding = 0.01;
  const double mean = result.mean_weight;
  const Interval likely =
      detail::score_interval(mean, pass.weights,
                             {.effective_count = static_cast<double>(result.rows), .stretch = 2})
          .value_or(Interval{mean, mean});
  return likely.low > 1 + rounding || likely.high < 1 - rounding;
}

/// `learns` is whether the policy changes with the rows that replay keeps.
std::vector<std::string> warnings_about(const Pass& pass, const OfflineResult& result,
                                        const BanditProblem& problem, bool learns) {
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
        "it chose the logged action in only {} rows, so the estimates are rough", matches));
  } else if (result.effective_sample_size < few_rows) {
    warnings.push_back(fmt::format(
        "poor overlap: a few rare actions carry the weight, so its {} matches are worth {:.0f} "
        "rows, and the estimates are rough",
        matches, result.effective_sample_size));
  }
  if (learns && matches >= few_rows && static_cast<double>(result.replayed) < few_rows) {
    warnings.push_back(
        fmt::format("replay kept only {} of its {} matches for it to learn from, as the least "
                    "propensity is small. A `propensity_floor` keeps more",
                    result.replayed, matches));
  }
  if (pass.matches_under_floor > 0) {
    warnings.push_back(
        fmt::format("{} of its matches have a propensity under the floor, so replay gives them too "
                    "little weight",
                    pass.matches_under_floor));
  }
  if (is_mean_weight_off(pass, result)) {
    warnings.push_back(fmt::format(
        "its weights average {:.3g} and not 1, so the estimates are biased: {}the propensities are "
        "wrong",
        result.mean_weight,
        result.mean_weight < 1
            ? fmt::format("it chooses {} where the log rarely or never does, or ", neglected)
            : ""));
  }
  return warnings;
}

/// What check_offline() does. Returns the order in which to play the rows.
detail::RowOrder checked_order(const DecisionLog& log, const OfflineOptions& options) {
  validated(options);
  log.check();
  if (log.rows() == 0) throw InputError("the log is empty");
  const Index first = detail::training_rows(log, options);
  if (first == log.rows()) {
    throw OptionError("train_share", fmt::format("leaves none of the {} rows to score", first));
  }
  detail::RowOrder order = detail::playing_order(log, options.seed);
  if (!log.propensities.empty()) return order;
  if (options.propensity_floor) {
    throw OptionError("propensity_floor", "has no effect on a log without propensities");
  }
  detail::check_uniform(log, std::span(order.rows).subspan(first));
  return order;
}

OfflineResult evaluate_contestant(const detail::Contestant& contestant, const DecisionLog& log,
                                  const OfflineOptions& options) {
  const detail::RowOrder order = checked_order(log, options);
  const Pass pass = detail::play_log(contestant, log, order.rows, options);
  OfflineResult result = detail::estimates_of(pass, log.problem.binary_rewards);
  result.warnings = warnings_about(pass, result, log.problem, options.learn && contestant.learn);
  if (order.sorted_by.empty()) return result;
  result.warnings.insert(result.warnings.begin(),
                         fmt::format("the log's rows are sorted or grouped by {}, so they were "
                                     "played in a random order. Give them oldest first",
                                     order.sorted_by));
  return result;
}

}  // namespace

void check_offline(const DecisionLog& log, const OfflineOptions& options) {
  checked_order(log, options);
}

OfflineResult evaluate_offline(Agent& agent, const DecisionLog& log,
                               const OfflineOptions& options) {
  const auto* stating = dynamic_cast<const StatesProbabilities*>(&agent);
  detail::Contestant contestant{.choose = [&](Index /*row*/, const Observation& context,
                                              const Offer& offer, Vector& probabilities) {
    probabilities = detail::probabilities_of(agent, context, offer);
  }};
  if (stating == nullptr || stating->learns()) {
    contestant.learn = [&](Index row, const Step& step) {
      agent.observe(step.observation, log.actions[row], step);
    };
  }
  OfflineResult result = evaluate_contestant(contestant, log, options);
  if (stating != nullptr && stating->has_learned(log.fingerprint())) {
    result.warnings.emplace_back(
        "it was trained on rows of this log, which makes its estimates too high. Use another log, "
        "or an untrained agent and a `train_share`");
  }
  return result;
}

OfflineResult evaluate_offline(const LiveAgent& trained, const DecisionLog& log,
                               const OfflineOptions& options) {
  Owned<Agent> copy = trained.copies_for(log.problem)(log.problem.spec(), options.seed);
  return evaluate_offline(*copy, log, options);
}

OfflineResult evaluate_policy(const DecisionLog& log, Index policy, const OfflineOptions& options) {
  if (policy < 0 || policy >= std::ssize(log.policies))
    throw InputError(fmt::format("the log has no policy number {}", policy));
  const auto choose = [&](Index row, const Observation& /*context*/, const Offer& offer,
                          Vector& probabilities) {
    probabilities = log.policies[policy].chances.row(row)(offer.arms);
    probabilities /= probabilities.sum();
  };
  return evaluate_contestant({.choose = choose}, log, options);
}

}  // namespace lapsrl
