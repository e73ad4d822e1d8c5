#pragma once

// The results of run_evaluation() as tables. Both start with a row for the logging policy.

#include <span>
#include <string>

#include <lapsrl/experiment/evaluate/evaluation.hpp>
#include <lapsrl/experiment/output/text_table.hpp>

namespace lapsrl {

std::string summary_csv(std::span<const EvaluatedAgent> agents);

TextTable summary_table(std::span<const EvaluatedAgent> agents);

}  // namespace lapsrl
