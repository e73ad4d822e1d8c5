#pragma once

#include <string>

#include <lapsrl/core/decision_log.hpp>

namespace lapsrl::detail {

inline bool is_binary(double reward) { return reward == 0 || reward == 1; }

// What is wrong with a value of a log, or nothing. Chances may have been rounded.
std::string reward_fault(double reward, bool binary);
std::string propensity_fault(double propensity);
std::string policy_fault(const DecisionLog& log, const LoggedPolicy& policy, Index row);

}  // namespace lapsrl::detail
