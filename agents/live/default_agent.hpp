#pragma once

#include <lapsrl/agents/live_agent.hpp>

namespace lapsrl::detail {

/// The factory of an agent that was made without one, by the text of its recipe. Throws InputError
/// for any other text.
LiveAgent::Factory find_default_factory(const std::string& text);

}  // namespace lapsrl::detail
