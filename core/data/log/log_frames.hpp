#pragma once

#include <optional>

#include <lapsrl/core/data/frame.hpp>
#include <lapsrl/core/decision_log.hpp>

namespace lapsrl::detail {

/// What stands in for the files of a log and of its items.
struct LogFrames {
  std::optional<Frame> log{};
  std::optional<Frame> items{};
};

/// As read_decision_log(). `known` is the problem, or null if it is to be learned.
DecisionLog read_log(const DecisionLogOptions& options, LogFrames frames,
                     const BanditProblem* known);

}  // namespace lapsrl::detail
