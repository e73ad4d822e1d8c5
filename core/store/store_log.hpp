#pragma once

#include <lapsrl/core/decision_log.hpp>
#include <lapsrl/core/store/database.hpp>

namespace lapsrl::detail {

/// The decisions of the store at `options.path` that have a reward and a propensity, oldest first.
/// Their contexts get the encoding of a `known` problem. Throws InputError if they cannot, or
/// another option is given.
DecisionLog read_store_log(const DecisionLogOptions& options, const BanditProblem* known);

}  // namespace lapsrl::detail
