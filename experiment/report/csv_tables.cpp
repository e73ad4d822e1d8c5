#include <array>
#include <limits>

#include <fmt/format.h>

#include <lapsrl/experiment/output/csv_writer.hpp>
#include <lapsrl/experiment/report/tables.hpp>

namespace lapsrl {
namespace {

/// Is written as an empty cell.
constexpr double blank_cell = std::numeric_limits<double>::quiet_NaN();

/// The header is the caller's columns and then the swept keys.
void end_header(CsvWriter& csv, const Design& design) { csv.cells(design.swept_keys).row(); }
void end_row(CsvWriter& csv, const Design& design, Index point) {
  csv.cells(design.points[point]).row();
}

void add_columns(CsvWriter& csv, std::string_view prefix,
                 std::initializer_list<const char*> names) {
  for (const char* name : names) csv.cell(fmt::format("{}{}", prefix, name));
}

void add_summary_columns(CsvWriter& csv, std::string_view prefix) {
  add_columns(csv, prefix,
              {"_mean", "_low", "_high", "_median", "_median_low", "_median_high", "_iqm",
               "_iqm_low", "_iqm_high", "_bootstrap_low", "_bootstrap_high"});
}

void add_summary(CsvWriter& csv, const std::optional<Summary>& given) {
  const Summary summary = given.value_or(Summary{{blank_cell}, {}, {blank_cell}, {blank_cell}});
  csv.estimate(summary.mean).estimate(summary.median).estimate(summary.interquartile_mean);
  csv.interval(summary.mean_bootstrap);
}

}  // namespace

std::string summary_csv(const Results& results) {
  const Design& design = results.design;
  const bool has_regret = design.measure.has_regret();
  CsvWriter csv;
  add_columns(csv, "", {"agent", "runs", "failed_runs"});
  add_summary_columns(csv, "regret");
  add_columns(csv, "growth_exponent", {"", "_low", "_high"});
  has_regret ? add_columns(csv, "total_return", {"_mean"})
             : add_summary_columns(csv, "total_return");
  add_columns(csv, "",
              {"gradient_evals_mean", "observation_gradients_mean", "seconds_mean", "draws",
               "acceptance_rate", "divergences", "over_budget", "unmixed", "diverged_runs",
               "diverged_episodes", "regret_kind", "bayesian", "prediction_error",
               "prediction_coverage", "draw_difference", "divergent_trajectories", "correlated"});
  end_header(csv, design);
  for (const AgentResults& agent : results.agents) {
    const SamplerReport& sampler = agent.sampler;
    csv.cell(agent.name).cell(agent.runs).cell(agent.failures.size());
    add_summary(csv, has_regret ? agent.score : std::nullopt);
    csv.estimate(agent.growth_exponent);
    if (has_regret) {
      csv.cell(agent.runs > 0 ? agent.total_return_mean : blank_cell);
    } else {
      add_summary(csv, agent.score);
    }
    csv.cell(agent.per_run(sampler.gradient_evals))
        .cell(agent.per_run(sampler.observation_gradients))
        .cell(agent.runs > 0 ? agent.seconds_mean : blank_cell)
        .cell(sampler.draws)
        .cell(sampler.proposals > 0 ? 1.0 * sampler.accepted / sampler.proposals : blank_cell)
        .cells(std::array{sampler.divergences, sampler.over_budget, sampler.unmixed,
                          agent.diverged_runs, agent.diverged_episodes})
        .cell(design.measure.regret_kind)
        .cell(design.measure.bayesian ? "true" : "false")
        .cell(agent.predictions.error())
        .cell(agent.predictions.coverage())
        .cell(agent.predictions.difference())
        .cells(std::array{sampler.divergent_trajectories, sampler.correlated});
    end_row(csv, design, agent.point);
  }
  return csv.text();
}

std::string curves_csv(const Results& results) {
  const bool has_regret = results.design.measure.has_regret();
  CsvWriter csv;
  csv.cell("agent").cell("episode");
  add_columns(csv, "regret", {"_mean", "_low", "_high"});
  add_columns(csv, "return", {"_mean", "_low", "_high"});
  if (!has_regret) add_columns(csv, "total_return", {"_mean", "_low", "_high"});
  end_header(csv, results.design);
  for (const AgentResults& agent : results.agents) {
    for (std::size_t i = 0; i < agent.score_curve.size(); ++i) {
      const std::optional score = agent.score_curve[i];
      csv.cell(agent.name).cell(results.episodes[i]);
      csv.estimate(has_regret ? score : std::nullopt).estimate(agent.return_curve[i]);
      if (!has_regret) csv.estimate(score);
      end_row(csv, results.design, agent.point);
    }
  }
  return csv.text();
}

std::string policy_csv(const Results& results) {
  const std::vector<Index> episodes = scored_episodes(results.design.options);
  CsvWriter csv;
  csv.cell("agent").cell("episode");
  add_columns(csv, "policy_return", {"_mean", "_low", "_high"});
  end_header(csv, results.design);
  for (const AgentResults& agent : results.agents) {
    for (std::size_t i = 0; i < agent.policy_curve.size(); ++i) {
      csv.cell(agent.name).cell(episodes[i]).estimate(agent.policy_curve[i]);
      end_row(csv, results.design, agent.point);
    }
  }
  return csv.text();
}

std::string comparisons_csv(const Results& results) {
  CsvWriter csv;
  add_columns(csv, "", {"agent_a", "agent_b", "pairs"});
  add_columns(csv, "difference", {"_mean", "_low", "_high"});
  add_columns(csv, "p", {"_value", "_holm"});
  add_columns(csv, "a_beats_b", {"", "_low", "_high"});
  end_header(csv, results.design);
  for (const Comparison& pair : results.comparisons) {
    const AgentResults& first = results.agents[pair.first];
    csv.cell(first.name).cell(results.agents[pair.second].name).cell(pair.pairs);
    csv.estimate(pair.difference).cell(pair.p_value).cell(pair.p_holm);
    csv.estimate(pair.first_wins);
    end_row(csv, results.design, first.point);
  }
  return csv.text();
}

std::string failures_csv(const Results& results) {
  const std::uint64_t seed = results.design.options.seed;
  CsvWriter csv;
  add_columns(csv, "", {"agent", "run", "point", "seed", "env_seed", "agent_seed", "cause"});
  end_header(csv, results.design);
  for (const AgentResults& agent : results.agents) {
    for (const auto& [run, cause] : agent.failures) {
      csv.cell(agent.name).cell(run).cell(agent.point).cell(seed);
      csv.cell(environment_seed(seed, run)).cell(agent_seed(seed, run, agent.name)).cell(cause);
      end_row(csv, results.design, agent.point);
    }
  }
  return csv.text();
}

}  // namespace lapsrl
