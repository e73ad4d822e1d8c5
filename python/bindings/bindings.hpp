#pragma once

#include "components.hpp"

namespace lapsrl::python {

/// Spaces, and the built-in environments.
void bind_environments(nb::module_& module);
/// Frozen policies.
void bind_policies(nb::module_& module);
/// Agents for Gymnasium's environments.
void bind_agents(nb::module_& module);
/// The command.
void bind_commands(nb::module_& module);
/// Experiments, their results and their figures.
void bind_results(nb::module_& module);
/// Draws from a log density or a likelihood.
void bind_sampling(nb::module_& module);
/// Features and problems.
void bind_problem(nb::module_& module);
/// Live agents.
void bind_live(nb::module_& module);
/// Logs and offline evaluation.
void bind_logs(nb::module_& module);

}  // namespace lapsrl::python
