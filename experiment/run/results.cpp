#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/experiment/run/play.hpp>
#include <lapsrl/experiment/run/results.hpp>
#include <lapsrl/experiment/threads/parallel_for.hpp>

namespace lapsrl {
namespace {

constexpr std::size_t most_runs_shown = 20;
constexpr Index max_agents_for_all_pairs = 20;

/// Scores of a diverging system can be finite, and still further apart than any double.
double clamped_difference(double a, double b) {
  constexpr double largest = std::numeric_limits<double>::max();
  return std::clamp(a - b, -largest, largest);
}

/// The places in `episodes` of up to nine, evenly spread in the logarithm over the last decade.
std::vector<std::size_t> growth_places(const std::vector<Index>& episodes) {
  std::vector<std::size_t> places;
  for (int i = -8; i <= 0; ++i) {
    const Index wanted = std::llround(episodes.back() * std::pow(10.0, i / 8.0));
    const std::size_t place = std::ranges::lower_bound(episodes, wanted) - episodes.begin();
    if (places.empty() || places.back() != place) places.push_back(place);
  }
  return places;
}

std::vector<Estimate> estimates(const std::vector<RunningMean>& means, bool never_negative) {
  std::vector<Estimate> curve;
  for (const RunningMean& mean : means) {
    auto& [value, interval] = curve.emplace_back(mean.estimate());
    if (interval && never_negative) interval->low = std::max(interval->low, std::min(value, 0.0));
  }
  return curve;
}

std::vector<double> window_means(const std::vector<double>& values) {
  constexpr std::size_t most_windows = 100;
  const std::size_t length = (values.size() + most_windows - 1) / most_windows;
  std::vector<RunningMean> windows((values.size() + length - 1) / length);
  for (std::size_t i = 0; i < values.size(); ++i) windows[i / length].add(values[i]);
  std::vector<double> means(windows.size());
  std::ranges::transform(windows, means.begin(), &RunningMean::mean);
  return means;
}

/// What is kept of each finished run of an entrant, in the order of the runs.
struct Outcomes {
  std::vector<Index> runs;
  std::vector<double> scores;
};

/// Reduces the runs of one entrant, which it is given in order.
class Tally {
 public:
  Tally(const Entrant& entrant, const std::vector<Index>& episodes, Index plot_after)
      : results_{entrant},
        scores_(episodes.size()),
        returns_(episodes.size()),
        late_scores_(plot_after > 0 ? episodes.end() - std::ranges::find(episodes, plot_after) : 0),
        growth_places_(growth_places(episodes)) {
    for (const std::size_t place : growth_places_) growth_times_.push_back(episodes[place]);
    results_.run_episodes = window_means({episodes.begin(), episodes.end()});
  }

  void add(Index run, const std::optional<RunResult>& result, Outcomes& outcomes) {
    if (!result) {
      auto& missing = results_.missing;
      if (missing.empty() || missing.back().second != run - 1) missing.emplace_back(run, run);
      missing.back().second = run;
      return;
    }
    if (result->failure) return results_.failures.push_back({run, *result->failure});
    if (result->scores.size() != scores_.size() || result->returns.size() != returns_.size()) {
      throw InputError("a run's curves need one value for each recorded episode");
    }
    for (std::size_t i = 0; i < scores_.size(); ++i) {
      scores_[i].add(result->scores[i]);
      returns_[i].add(result->returns[i]);
    }
    policy_returns_.resize(result->policy_returns.size());
    for (std::size_t i = 0; i < policy_returns_.size(); ++i)
      policy_returns_[i].add(result->policy_returns[i]);
    const auto late = std::span(result->scores).last(late_scores_.size());
    for (std::size_t i = 0; i < late.size(); ++i)
      late_scores_[i].add(clamped_difference(late[i], late[0]));
    for (const std::size_t place : growth_places_) growth_values_.push_back(result->scores[place]);
    if (results_.run_returns.size() < most_runs_shown)
      results_.run_returns.push_back(window_means(result->returns));
    outcomes.runs.push_back(run);
    outcomes.scores.push_back(result->scores.back());
    total_return_.add(result->total_return);
    seconds_.add(result->seconds);
    results_.sampler += result->sampler;
    results_.predictions += result->predictions;
    results_.diverged_episodes += result->diverged_episodes;
    results_.diverged_runs += result->diverged_episodes > 0 ? 1 : 0;
  }

  /// All but the summary of the score.
  AgentResults finish(const Measure& measure) && {
    results_.runs = seconds_.count();
    if (results_.runs == 0) return std::move(results_);
    const bool never_negative = measure.regret_kind == "optimality_gaps";
    results_.score_curve = estimates(scores_, never_negative);
    results_.late_score_curve = estimates(late_scores_, never_negative);
    results_.return_curve = estimates(returns_, false);
    results_.policy_curve = estimates(policy_returns_, false);
    if (measure.has_regret()) {
      results_.growth_exponent = growth_exponent(growth_times_, growth_values_);
    }
    results_.total_return_mean = total_return_.mean();
    results_.seconds_mean = seconds_.mean();
    return std::move(results_);
  }

 private:
  AgentResults results_;
  std::vector<RunningMean> scores_;
  std::vector<RunningMean> returns_;
  std::vector<RunningMean> policy_returns_;
  std::vector<RunningMean> late_scores_;
  RunningMean total_return_;
  RunningMean seconds_;
  std::vector<std::size_t> growth_places_;
  std::vector<double> growth_times_;
  std::vector<double> growth_values_;
};

std::vector<double> paired_differences(const Outcomes& first, const Outcomes& second) {
  std::vector<double> differences;
  for (std::size_t i = 0, j = 0; i < first.runs.size(); ++i) {
    while (j < second.runs.size() && second.runs[j] < first.runs[i]) ++j;
    if (j < second.runs.size() && second.runs[j] == first.runs[i]) {
      // The same gaps, summed in another order, are a tie.
      const double difference = clamped_difference(first.scores[i], second.scores[j]);
      differences.push_back(std::abs(difference) > 1e-12 * std::abs(first.scores[i]) ? difference
                                                                                     : 0);
    }
  }
  return differences;
}

Estimate complement(const Estimate& share) {
  if (!share.interval) return {1 - share.value};
  return {1 - share.value, Interval{1 - share.interval->high, 1 - share.interval->low}};
}

std::vector<Comparison> compare(const Design& design, const std::vector<Outcomes>& outcomes) {
  std::vector<Comparison> comparisons;
  std::vector<double> p_values;
  const auto& entrants = design.entrants;
  for (Index first = 0; first < std::ssize(entrants); ++first) {
    const auto rivals =
        std::ranges::equal_range(entrants, entrants[first].point, {}, &Entrant::point);
    if (std::ssize(rivals) > max_agents_for_all_pairs && &entrants[first] != rivals.data())
      continue;
    for (Index second = first + 1; second < rivals.end() - entrants.begin(); ++second) {
      const std::vector<double> differences = paired_differences(outcomes[first], outcomes[second]);
      if (differences.empty()) continue;
      const PairedTest test = paired_test(differences);
      comparisons.push_back({.first = first,
                             .second = second,
                             .pairs = std::ssize(differences),
                             .difference = test.difference,
                             .p_value = test.p_value,
                             .first_wins = design.measure.has_regret()
                                               ? test.share_negative
                                               : complement(test.share_negative)});
      if (test.p_value) p_values.push_back(*test.p_value);
    }
  }
  const std::vector<double> adjusted = holm_adjusted(p_values);
  auto next = adjusted.begin();
  for (Comparison& comparison : comparisons) {
    if (comparison.p_value) comparison.p_holm = *next++;
  }
  return comparisons;
}

/// Such as "0-4, 7, 9".
std::string list_ranges(const std::vector<std::pair<Index, Index>>& ranges) {
  constexpr std::size_t most = 12;
  std::vector<std::string> parts;
  for (const auto& [first, last] : std::span(ranges).first(std::min(most, ranges.size()))) {
    parts.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
  }
  if (ranges.size() > most) parts.emplace_back("...");
  return join(parts);
}

}  // namespace

std::string Design::point_label(Index point) const {
  std::vector<std::string> settings;
  for (const std::string& key : swept_keys) {
    const std::string& value = points[point][settings.size()];
    settings.push_back(fmt::format("{}={}", key, value));
  }
  return join(settings);
}

std::string Design::label(const Entrant& entrant) const {
  if (swept_keys.empty()) return entrant.name;
  return fmt::format("{} ({})", entrant.name, point_label(entrant.point));
}

std::optional<double> AgentResults::per_run(Index sum) const {
  if (runs == 0) return {};
  return static_cast<double>(sum) / static_cast<double>(runs);
}

bool Results::has_failures() const {
  return std::ranges::any_of(agents, [](const auto& agent) { return !agent.failures.empty(); });
}

std::vector<std::string> Results::warnings() const {
  std::vector<std::string> found;
  const Index planned = design.options.runs;
  for (const AgentResults& agent : agents) {
    const auto warn = [&](const std::string& text) {
      found.push_back(fmt::format("{}: {}", design.label(agent), text));
    };
    const Index failed = std::ssize(agent.failures);
    if (!agent.missing.empty()) {
      warn(fmt::format("{} of {} runs are missing: {}. Run the config again to add them.",
                       planned - agent.runs - failed, planned, list_ranges(agent.missing)));
    }
    if (failed > 0) {
      warn(fmt::format("{} of {} runs failed, and are left out of the statistics. Run {}: {}",
                       failed, planned, agent.failures[0].run, agent.failures[0].cause));
    }
    if (agent.diverged_runs > 0) {
      warn(
          fmt::format("the state ran away in {} episodes, in {} of {} runs. They may dominate the "
                      "mean, so see the median too.",
                      agent.diverged_episodes, agent.diverged_runs, agent.runs));
    }
    for (const std::string& text : agent.sampler.warnings(agent.sampler_setup)) warn(text);
  }
  if (design.measure.reference_ignores_noise) {
    found.emplace_back(
        "the environment is noisy, and the planner that regret is measured against plans as if it "
        "were not, so regret may read too low. Compare returns, or have value_search as the "
        "reference_planner, in a true world that derives from NoisyDynamics.");
  }
  for (const std::string& change : changes) {
    found.push_back(fmt::format("runs from before this change are included: {}", change));
  }
  return found;
}

Results detail::collect_results(Design design, const detail::RunSource& source,
                                const ParallelOptions& parallel) {
  const Index runs = validated(design.options).runs;
  const Index total = runs * std::ssize(design.entrants);
  Results results{.episodes = recorded_episodes(design.options.episodes)};
  std::vector<Outcomes> outcomes(design.entrants.size());
  std::optional<Tally> tally;

  // Enough runs that threads seldom wait at a batch's end; at most about 150 MB of curves.
  const Index batch_size = std::min<Index>(128 * std::min<Index>(parallel.threads(), 16), total);
  std::vector<std::optional<RunResult>> batch(batch_size);
  for (Index first = 0; first < total; first += batch_size) {
    const Index size = std::min(batch_size, total - first);
    detail::parallel_for(size, parallel, [&](Index i) {
      batch[i] = source((first + i) / runs, (first + i) % runs);
    });
    for (Index i = 0; i < size; ++i) {
      const Index entrant = (first + i) / runs;
      const Index run = (first + i) % runs;
      if (run == 0) tally.emplace(design.entrants[entrant], results.episodes, design.plot_after);
      tally->add(run, batch[i], outcomes[entrant]);
      if (run == runs - 1) results.agents.push_back(std::move(*tally).finish(design.measure));
    }
  }

  detail::parallel_for(std::ssize(outcomes), parallel, [&](Index entrant) {
    AgentResults& agent = results.agents[entrant];
    if (agent.runs == 0) return;
    const std::uint64_t seed = derive_seed(design.options.seed, 0, "bootstrap");
    agent.score = summarize(outcomes[entrant].scores, seed);
    agent.score->mean = agent.score_curve.back();  // The same, but with its interval cut at 0.
  });
  results.comparisons = compare(design, outcomes);
  results.design = std::move(design);
  return results;
}

}  // namespace lapsrl
