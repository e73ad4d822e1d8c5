#pragma once

// The file holds an agent's state, and the program gives its options:
//
//   save_agent(agent, "shop.agent");
//   auto again = load_agent(LaPsrl(GaussianArms(spec), Greedy()), "shop.agent");
//
// docs/saving.md has the guarantees.

#include <concepts>
#include <filesystem>
#include <memory>

#include <lapsrl/agents/agent.hpp>
#include <lapsrl/core/error.hpp>

namespace lapsrl {

namespace detail {
void load_into(Agent& agent, const std::filesystem::path& path);
}

/// Replaces the file atomically. Throws InputError if the agent cannot be saved, and Error if the
/// file cannot be written; an old file is then as it was.
void save_agent(const Agent& agent, const std::filesystem::path& path);

/// Returns `agent`, which is newly constructed, in the saved state. Throws InputError, with the
/// reason, for a file that is not whole or is of another agent, model or spaces. The agent is taken
/// by value so that a failed load leaves no half-restored one behind.
template <std::derived_from<Agent> Kind>
[[nodiscard]] Kind load_agent(Kind agent, const std::filesystem::path& path) {
  detail::load_into(agent, path);
  return agent;
}

template <std::derived_from<Agent> Kind>
[[nodiscard]] std::unique_ptr<Kind> load_agent(std::unique_ptr<Kind> agent,
                                               const std::filesystem::path& path) {
  if (!agent) throw InputError("the agent to load into is a null pointer");
  detail::load_into(*agent, path);
  return agent;
}

}  // namespace lapsrl
