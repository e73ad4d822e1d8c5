#pragma once

// Results as tables. docs/results.md describes the columns.

#include <string>

#include <lapsrl/experiment/output/text_table.hpp>
#include <lapsrl/experiment/run/results.hpp>

namespace lapsrl {

/// What the score is, in words: "Bayesian regret", "Regret" or "Total return".
std::string score_name(const Measure& measure);
/// A sentence that says how it is measured.
std::string score_definition(const Measure& measure);

/// The score of each agent, with intervals and costs.
TextTable summary_table(const Results& results);
TextTable comparison_table(const Results& results);
/// Has a row for each agent that ran a chain.
TextTable sampler_table(const Results& results);
/// A row for each agent whose model measures its predictions.
TextTable prediction_table(const Results& results);

std::string summary_csv(const Results& results);
/// The same bytes for the same runs, as it has no timings.
std::string curves_csv(const Results& results);
std::string policy_csv(const Results& results);
std::string comparisons_csv(const Results& results);
std::string failures_csv(const Results& results);

}  // namespace lapsrl
