#include <cmath>

#include <fmt/format.h>

#include <lapsrl/experiment/evaluate/output.hpp>
#include <lapsrl/experiment/output/csv_writer.hpp>
#include <lapsrl/experiment/output/display.hpp>

namespace lapsrl {
namespace {

/// `agents` after the logging policy, for which every row counts and all estimators agree.
std::vector<EvaluatedAgent> with_logging_policy(std::span<const EvaluatedAgent> agents) {
  if (agents.empty()) return {};
  const Index rows = agents[0].result.rows;
  const Estimate& logged = agents[0].result.logged;
  const OfflineResult own{.rows = rows,
                          .matches = rows,
                          .replayed = rows,
                          .effective_sample_size = static_cast<double>(rows),
                          .mean_weight = 1,
                          .logged = logged,
                          .replay = logged,
                          .ipw = logged,
                          .self_normalized = logged,
                          .doubly_robust = logged};
  std::vector<EvaluatedAgent> all = {{std::string(logging_policy_name), own}};
  all.insert(all.end(), agents.begin(), agents.end());
  return all;
}

std::string describe(const std::optional<Estimate>& estimate) {
  if (!estimate) return "-";
  if (!estimate->interval) return format_rounded(estimate->value);
  const auto [low, high] = *estimate->interval;
  // Two digits of the interval's width.
  const int decimals =
      std::max(0, 1 - static_cast<int>(std::floor(std::log10(high - low + 1e-300))));
  const auto number = [&](double value) {
    return decimals > 8 || std::abs(value) > 1e13 ? format_rounded(value)
                                                  : fmt::format("{:.{}f}", value, decimals);
  };
  return fmt::format("{} [{}, {}]", number(estimate->value), number(low), number(high));
}

}  // namespace

std::string summary_csv(std::span<const EvaluatedAgent> agents) {
  CsvWriter csv;
  csv.cell("agent");
  for (const std::string name : {"replay", "ipw", "self_normalized", "advantage"}) {
    csv.cell(name).cell(name + "_low").cell(name + "_high");
  }
  csv.row("rows", "matches", "replayed", "effective_sample_size", "mean_weight", "doubly_robust",
          "doubly_robust_low", "doubly_robust_high");
  for (const auto& [name, result] : with_logging_policy(agents)) {
    csv.cell(name);
    for (const auto& estimate :
         {result.replay, result.ipw, result.self_normalized, result.advantage})
      csv.estimate(estimate);
    csv.cell(result.rows).cell(result.matches).cell(result.replayed);
    csv.cell(result.effective_sample_size).cell(result.mean_weight);
    csv.estimate(result.doubly_robust);
    csv.row();
  }
  return csv.text();
}

TextTable summary_table(std::span<const EvaluatedAgent> agents) {
  TextTable table{.header = {"agent", "replay", "IPW", "doubly robust", "self-normalised",
                             "advantage", "replayed", "ESS"}};
  for (const auto& [name, result] : with_logging_policy(agents)) {
    std::vector<std::string>& row = table.rows.emplace_back(1, name);
    for (const auto& estimate : {result.replay, result.ipw, result.doubly_robust,
                                 result.self_normalized, result.advantage})
      row.push_back(describe(estimate));
    row.push_back(std::to_string(result.replayed));
    row.push_back(fmt::format("{:.0f}", result.effective_sample_size));
  }
  return table;
}

}  // namespace lapsrl
