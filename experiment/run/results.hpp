#pragma once

#include <optional>
#include <string>
#include <vector>

#include <lapsrl/experiment/run/run.hpp>
#include <lapsrl/experiment/statistics.hpp>

namespace lapsrl {

/// One agent at one point of a sweep: a row of the results.
struct Entrant {
  std::string name{};
  Index point = 0;
};

/// What is compared, and how often. An experiment without a sweep has one point and no keys.
struct Design {
  std::string title{};
  ExperimentOptions options{};
  Measure measure{};
  std::vector<std::string> swept_keys{};
  /// For each point, the value of each key.
  std::vector<std::vector<std::string>> points = {{}};
  /// In the order of their points.
  std::vector<Entrant> entrants{};
  /// 0, or a recorded episode after which the score is also plotted afresh, since a costly warm-up
  /// can hide all later learning.
  Index plot_after = 0;

  /// Such as "env.noise_std=2, env.arms=5"; empty without a sweep.
  std::string point_label(Index point) const;
  /// The name, with the point in brackets if there is a sweep.
  std::string label(const Entrant& entrant) const;
};

struct FailedRun {
  Index run = 0;
  std::string cause{};
};

/// The statistics of one entrant, over its finished runs.
struct AgentResults : Entrant {
  Index runs = 0;
  std::vector<FailedRun> failures{};
  /// The runs that are neither finished nor failed, as ranges with both ends included.
  std::vector<std::pair<Index, Index>> missing{};

  /// Of the score (see Measure) at the end of a run. Absent, as the curves are, with no runs.
  std::optional<Summary> score{};
  /// The power of the episode that the mean regret grows by, over the last nine tenths of a run.
  /// Under 1 is sublinear.
  std::optional<Estimate> growth_exponent{};
  /// Means at each of Results::episodes: of the score so far, and of that episode's return.
  std::vector<Estimate> score_curve{};
  std::vector<Estimate> return_curve{};
  /// The mean return of its policy at each of the scored_episodes(), if it has one.
  std::vector<Estimate> policy_curve{};
  /// If there is a Design::plot_after: the mean score since then, at that and the later episodes.
  std::vector<Estimate> late_score_curve{};

  double total_return_mean = 0;
  double seconds_mean = 0;
  /// Sums over the runs. A run that diverged stays in the statistics.
  SamplerReport sampler{};
  PredictionReport predictions{};
  Index diverged_episodes = 0;
  Index diverged_runs = 0;
  /// The returns of the first 20 finished runs, each as means over up to 100 windows of equally
  /// many of Results::episodes; the last window may have fewer. And the mean episode of each
  /// window.
  std::vector<std::vector<double>> run_returns{};
  std::vector<double> run_episodes{};
  /// For the remedies in warnings.
  SamplerSetup sampler_setup{};

  /// The mean per run of a sum over the runs, if there are any.
  std::optional<double> per_run(Index sum) const;
};

/// Two agents at one point, over the runs that both finished.
struct Comparison {
  /// Places in Results::agents.
  Index first = 0;
  Index second = 0;
  Index pairs = 0;
  /// The first's score minus the second's.
  Estimate difference{};
  /// Of the paired t test, and the same with Holm's correction for all comparisons in the results.
  std::optional<double> p_value{};
  std::optional<double> p_holm{};
  /// The probability that the first does better in a run. A tie counts half.
  Estimate first_wins{};
};

struct Results {
  Design design{};
  std::vector<Index> episodes{};
  /// One for each entrant.
  std::vector<AgentResults> agents{};
  /// Every pair at each point; past 20 agents, only the pairs with the first.
  std::vector<Comparison> comparisons{};
  /// Where the runs came from, if from a folder: its resolved config, what made them, and each
  /// change that was allowed between them.
  std::string config{};
  std::vector<std::string> provenance{};
  std::vector<std::string> changes{};

  bool has_failures() const;
  /// A sentence for each reason to distrust the results: runs missing, failed or diverged, trouble
  /// in a sampler, and changes.
  std::vector<std::string> warnings() const;
};

}  // namespace lapsrl
