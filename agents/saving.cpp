#include <lapsrl/agents/saving.hpp>
#include <lapsrl/core/archive.hpp>

namespace lapsrl {

void save_agent(const Agent& agent, const std::filesystem::path& path) {
  // One function serves both directions, and changes nothing while saving.
  Archive::save(path, "an agent",
                [&](Archive& archive) { archive("agent", const_cast<Agent&>(agent)); });
}

void detail::load_into(Agent& agent, const std::filesystem::path& path) {
  Archive::load(path, "an agent", [&](Archive& archive) { archive("agent", agent); });
}

}  // namespace lapsrl
