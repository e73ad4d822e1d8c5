#pragma once

#include <lapsrl/agents/agent.hpp>
#include <lapsrl/core/transition_log.hpp>

namespace lapsrl {

/// Lets an agent that was made for `spec` observe each row. Throws InputError, which names the row,
/// before it has observed any, if one does not fit.
void observe_all(Agent& agent, const EnvSpec& spec, const TransitionLog& log);

}  // namespace lapsrl
