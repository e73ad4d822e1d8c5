#pragma once

#include <lapsrl/experiment/output/csv_writer.hpp>
#include <lapsrl/experiment/run/experiment.hpp>

namespace lapsrl::detail {

/// What happened in one run, as the tables that docs/results.md describes.
struct RunTrace {
  CsvWriter steps;
  /// Empty for an agent that plans on no parameters.
  CsvWriter draws;
  /// Empty for one whose model does not measure them.
  CsvWriter predictions;
};

/// The same agent, which also fills `trace`. That must outlast it.
AgentEntry traced(AgentEntry entry, RunTrace& trace);

}  // namespace lapsrl::detail
