#pragma once

#include <lapsrl/experiment/run/results.hpp>

namespace lapsrl {

/// Plays every run of every agent, in parallel and on paired seeds, and writes nothing. To keep
/// the runs and resume them, see experiment/folder/results_folder.hpp.
///
/// A run that fails is listed in the results, and the rest go on. Throws InputError before any
/// run for a bad option, an unset factory, a repeated name or an agent that would refuse its draws.
/// Throws Interrupted.
Results run_experiment(const Experiment& experiment, const RunnerOptions& options = {});

}  // namespace lapsrl
