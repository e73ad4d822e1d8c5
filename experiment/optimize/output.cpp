#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <lapsrl/core/text/numbers.hpp>
#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/experiment/optimize/output.hpp>
#include <lapsrl/experiment/output/csv_writer.hpp>
#include <lapsrl/experiment/output/display.hpp>
#include <lapsrl/samplers/diagnostics.hpp>
#include <lapsrl/samplers/optimize/hitting_times.hpp>

namespace lapsrl {
namespace {

/// `of(entry)` for each entry of a list over runs.
Vector over_runs(const auto& entries, auto of) {
  Vector values(entries.size());
  std::ranges::transform(entries, values.begin(), of);
  return values;
}

double mean_of(const OptimizerRuns& runs, auto member) {
  return over_runs(runs.optima, member).mean();
}

/// One value of an optimiser's summary.
struct Statistic {
  std::string column;
  std::optional<double> value;
  std::string heading;  ///< On the terminal; empty to leave it out there.
};

std::vector<Statistic> statistics_of(const OptimizationResult& result, const OptimizerRuns& runs) {
  const Vector values = over_runs(runs.optima, &Optimum::value);
  std::vector<Statistic> all = {{"objective_median", pooled_quantile(values, 0.5), "objective"},
                                {"objective_min", values.minCoeff(), "best"},
                                {"objective_max", values.maxCoeff(), "worst"}};
  for (Index k = 0; k < std::ssize(result.measure_names); ++k) {
    const Vector scores = over_runs(runs.measures, [k](const Vector& of_run) { return of_run[k]; });
    const std::string& name = result.measure_names[k];
    all.push_back({name + "_median", pooled_quantile(scores, 0.5), name});
  }
  if (result.has_target) {
    const HittingTimes times(runs.optima);
    all.push_back({"censored_runs", times.censored(), "never hit"});
    all.push_back({"hitting_time_median", times.quantile(0.5), "steps to hit"});
    all.push_back({"hitting_time_restricted_mean", times.restricted_mean()});
  }
  all.push_back({"rejection_rate", mean_of(runs, &Optimum::rejection_rate), "rejected"});
  all.push_back({"discarded_gradient", mean_of(runs, &Optimum::discarded_gradient)});
  all.push_back({"observation_gradients_mean", mean_of(runs, &Optimum::observation_gradients)});
  all.push_back({"evaluations_mean", mean_of(runs, &Optimum::evaluations)});
  all.push_back({"seconds_mean", over_runs(runs.seconds, std::identity()).mean(), "seconds"});
  return all;
}

/// The last checkpoint at or before `step`, so a run that has stopped keeps its last value.
double value_at(const Optimum& optimum, Index step) {
  const auto after = std::ranges::upper_bound(optimum.trace, step, {}, &Optimum::Checkpoint::step);
  return after == optimum.trace.begin() ? optimum.value : std::prev(after)->value;
}

}  // namespace

std::string solutions_csv(const OptimizationResult& result) {
  // A feature may itself be called "run" or "intercept", and a reader must not mistake the two.
  std::vector<std::string> header = {"optimizer", "run", "objective"};
  std::set<std::string> taken(header.begin(), header.end());
  for (std::string name : result.coordinate_names) {
    while (!taken.insert(name).second) name += '_';
    header.push_back(name);
  }
  CsvWriter csv;
  csv.cells(header).row();
  for (const OptimizerRuns& runs : result.optimizers) {
    for (std::size_t run = 0; run < runs.optima.size(); ++run) {
      csv.cell(runs.name).cell(run).cell(runs.optima[run].value).cells(runs.solutions[run]).row();
    }
  }
  return csv.text();
}

std::string runs_csv(const OptimizationResult& result) {
  CsvWriter csv;
  csv.cell("optimizer").cell("run").cell("objective").cells(result.measure_names);
  csv.row("hitting_time", "steps", "left_domain", "too_long", "discarded_gradient",
          "observation_gradients", "evaluations", "step_size", "inverse_temperature", "smoothing");
  for (const OptimizerRuns& runs : result.optimizers) {
    for (std::size_t run = 0; run < runs.optima.size(); ++run) {
      const Optimum& found = runs.optima[run];
      csv.cell(runs.name).cell(run).cell(found.value).cells(runs.measures[run]);
      csv.row(found.hitting_time, found.steps, found.left_domain, found.too_long,
              found.discarded_gradient, found.observation_gradients, found.evaluations,
              found.step_size, found.inverse_temperature, found.smoothing);
    }
  }
  return csv.text();
}

std::string summary_csv(const OptimizationResult& result) {
  CsvWriter csv;
  csv.cell("optimizer").cell("runs");
  for (const Statistic& each : statistics_of(result, result.optimizers.at(0)))
    csv.cell(each.column);
  csv.row();
  for (const OptimizerRuns& runs : result.optimizers) {
    csv.cell(runs.name).cell(runs.optima.size());
    for (const Statistic& each : statistics_of(result, runs)) csv.cell(each.value);
    csv.row();
  }
  return csv.text();
}

TextTable summary_table(const OptimizationResult& result) {
  TextTable table{.header = {"optimizer"}};
  for (const OptimizerRuns& runs : result.optimizers) {
    std::vector<std::string>& row = table.rows.emplace_back(1, runs.name);
    for (const Statistic& each : statistics_of(result, runs)) {
      if (each.heading.empty()) continue;
      if (table.rows.size() == 1) table.header.push_back(each.heading);
      const bool is_count = each.value && each.value == std::round(*each.value);
      row.push_back(!each.value ? "-"
                    : is_count  ? format_number(*each.value)
                                : format_rounded(*each.value));
    }
  }
  return table;
}

Figure objective_figure(const OptimizationResult& result) {
  Panel panel{.x = {"Step"}, .y = {"Objective"}};
  for (const OptimizerRuns& runs : result.optimizers) {
    Series& series = panel.series.emplace_back(Series{.name = runs.name});
    const Optimum& longest = *std::ranges::max_element(runs.optima, {}, &Optimum::steps);
    for (const Optimum::Checkpoint& point : longest.trace) {
      const Vector values =
          over_runs(runs.optima, [&](const Optimum& run) { return value_at(run, point.step); });
      series.x.push_back(point.step);
      series.y.push_back(pooled_quantile(values, 0.5));
      series.low.push_back(pooled_quantile(values, 0.25));
      series.high.push_back(pooled_quantile(values, 0.75));
    }
  }
  return {
      .panels = {panel},
      .note = "Where the chain is, not its best: the median of the runs, and their middle half."};
}

Figure hitting_figure(const OptimizationResult& result) {
  Panel panel{.x = {"Step"}, .y = {"Share of runs that have hit"}};
  for (const OptimizerRuns& runs : result.optimizers) {
    const HittingTimes times(runs.optima);
    std::set<Index> steps(times.hits().begin(), times.hits().end());
    steps.insert(0);
    if (times.censored() > 0)
      steps.insert(std::ranges::max(runs.optima, {}, &Optimum::steps).steps);
    Series& series = panel.series.emplace_back(Series{.name = runs.name, .mark = Mark::steps});
    for (const Index step : steps) {
      series.x.push_back(step);
      series.y.push_back(times.fraction_hit(step));
    }
  }
  return {.panels = {panel},
          .note = "A line ends where its last run hit or ran out of steps. Every run is counted."};
}

std::vector<std::string> optimization_warnings(const OptimizationResult& result) {
  constexpr double high_rejection = 0.4;
  constexpr double high_loss = 0.25;
  std::vector<std::string> warnings;
  for (const OptimizerRuns& runs : result.optimizers) {
    const double rejected = mean_of(runs, &Optimum::rejection_rate);
    const double discarded = mean_of(runs, &Optimum::discarded_gradient);
    if (discarded > high_loss) {
      warnings.push_back(fmt::format(
          "optimizer {}: {:.0f}% of the steps were rejected, and those longer than `max_move` held "
          "{:.0f}% of the gradient. Lower `step_size`, or raise `batch_size` or `max_move`",
          quote(runs.name), 100 * rejected, 100 * discarded));
    } else if (rejected > high_rejection) {
      warnings.push_back(fmt::format(
          "optimizer {}: {:.0f}% of the steps were rejected, {:.0f}% of them for "
          "leaving the domain. Lower `step_size`, or widen the domain",
          quote(runs.name), 100 * rejected,
          100 * mean_of(runs, &Optimum::left_domain) / mean_of(runs, &Optimum::rejections)));
    }
  }
  return warnings;
}

}  // namespace lapsrl
