#pragma once

#include <lapsrl/core/decision_log.hpp>
#include <lapsrl/core/store/database.hpp>

namespace lapsrl::detail {

/// The decisions of the store at `options.path` that have a reward and a propensity, oldest first.
/// Throws InputError if another option is given, or the store is not of a `known` problem.
DecisionLog read_store_log(const DecisionLogOptions& options, const BanditProblem* known);

}  // namespace lapsrl::detail
