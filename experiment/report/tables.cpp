#include <algorithm>

#include <fmt/format.h>

#include <lapsrl/experiment/output/display.hpp>
#include <lapsrl/experiment/report/tables.hpp>

namespace lapsrl {
namespace {

using Row = std::vector<std::string>;

std::string show(std::optional<double> value) { return value ? format_rounded(*value, 3) : "-"; }

std::string show(const Estimate& estimate, auto format) {
  if (!estimate.interval) return format(estimate.value);
  return fmt::format("{} [{}, {}]", format(estimate.value), format(estimate.interval->low),
                     format(estimate.interval->high));
}

std::string show_score(const Estimate& estimate) {
  return show(estimate, [](double value) { return format_rounded(value); });
}

std::string show_fraction(const Estimate& estimate) {
  return show(estimate, [](double value) { return fmt::format("{:.2f}", value); });
}

std::string show_p(std::optional<double> p) {
  return !p ? "-" : *p < 1e-4 ? "<0.0001" : fmt::format("{:.4f}", *p);
}

Row joined(Row first, const Row& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// A table whose first columns are the swept keys, and then `names` columns of names.
TextTable start_table(const Design& design, std::size_t names, const Row& header) {
  return {.header = joined(design.swept_keys, header),
          .name_columns = design.swept_keys.size() + names};
}

/// Leaves out the columns that say nothing for these results.
TextTable without_blank_columns(TextTable table) {
  for (std::size_t i = table.header.size(); i-- > table.name_columns && !table.rows.empty();) {
    if (std::ranges::any_of(table.rows, [&](const Row& row) { return row[i] != "-"; })) continue;
    const auto column = static_cast<Index>(i);
    table.header.erase(table.header.begin() + column);
    for (Row& row : table.rows) row.erase(row.begin() + column);
  }
  return table;
}

}  // namespace

std::string score_name(const Measure& measure) {
  return !measure.has_regret() ? "Total return" : measure.bayesian ? "Bayesian regret" : "Regret";
}

std::string score_definition(const Measure& measure) {
  if (!measure.has_regret()) return "The environment has no ground truth, so returns are compared.";
  const std::string& kind = measure.regret_kind;
  return fmt::format("Regret is {}{}.",
                     kind == "optimality_gaps"    ? "the sum of optimality gaps"
                     : kind == "return_shortfall" ? "the best possible return minus the return"
                     : kind == "planner_shortfall"
                         ? "the planner's return on the true dynamics minus the return"
                         : "of the kind " + kind,
                     measure.bayesian ? ", and each run draws its instance from the prior" : "");
}

TextTable summary_table(const Results& results) {
  const Design& design = results.design;
  TextTable table =
      start_table(design, 1,
                  {"Agent", "Runs", "Failed", score_name(design.measure) + " [95%]", "Median [95%]",
                   "IQM [95%]", "Exponent [95%]", "Policy's return [95%]", "Gradients"});
  for (const AgentResults& agent : results.agents) {
    const auto& score = agent.score;
    const Index gradients = agent.sampler.gradient_evals;
    table.rows.push_back(
        joined(design.points[agent.point],
               {agent.name, std::to_string(agent.runs),
                agent.failures.empty() ? "-" : std::to_string(agent.failures.size()),
                score ? show_score(score->mean) : "-", score ? show_score(score->median) : "-",
                score ? show_score(score->interquartile_mean) : "-",
                agent.growth_exponent ? show_fraction(*agent.growth_exponent) : "-",
                agent.policy_curve.empty() ? "-" : show_score(agent.policy_curve.back()),
                gradients > 0 ? show(agent.per_run(gradients)) : "-"}));
  }
  return without_blank_columns(table);
}

TextTable comparison_table(const Results& results) {
  TextTable table = start_table(
      results.design, 2, {"A", "B", "Pairs", "A - B [95%]", "p", "p (Holm)", "P(A beats B) [95%]"});
  for (const Comparison& pair : results.comparisons) {
    const AgentResults& first = results.agents[pair.first];
    table.rows.push_back(
        joined(results.design.points[first.point],
               {first.name, results.agents[pair.second].name, std::to_string(pair.pairs),
                show_score(pair.difference), show_p(pair.p_value), show_p(pair.p_holm),
                show_fraction(pair.first_wins)}));
  }
  return without_blank_columns(table);
}

TextTable sampler_table(const Results& results) {
  TextTable table = start_table(
      results.design, 1,
      {"Agent", "Draws", "Steps per draw", "Gradients per draw", "Observation gradients per draw",
       "Acceptance", "Divergences", "Over budget", "Unmixed"});
  const auto ratio = [](Index part, Index whole) {
    return whole > 0 ? show(static_cast<double>(part) / static_cast<double>(whole)) : "-";
  };
  for (const AgentResults& agent : results.agents) {
    const SamplerReport& report = agent.sampler;
    if (report.draws == 0) continue;
    table.rows.push_back(
        joined(results.design.points[agent.point],
               {agent.name, std::to_string(report.draws), ratio(report.steps, report.draws),
                ratio(report.gradient_evals, report.draws),
                ratio(report.observation_gradients, report.draws),
                ratio(report.accepted, report.proposals),
                std::to_string(report.divergences + report.divergent_trajectories),
                std::to_string(report.over_budget), std::to_string(report.unmixed)}));
  }
  return table;
}

TextTable prediction_table(const Results& results) {
  TextTable table =
      start_table(results.design, 1, {"Agent", "Error", "Coverage", "Difference of draws"});
  for (const AgentResults& agent : results.agents) {
    const PredictionReport& report = agent.predictions;
    if (report.values == 0) continue;
    table.rows.push_back(joined(
        results.design.points[agent.point],
        {agent.name, show(report.error()), show(report.coverage()), show(report.difference())}));
  }
  return table;
}

}  // namespace lapsrl
