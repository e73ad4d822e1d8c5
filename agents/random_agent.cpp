#include <lapsrl/agents/random_agent.hpp>
#include <lapsrl/core/archive.hpp>

namespace lapsrl {

void RandomAgent::persist(Archive& archive) {
  archive.same("agent", "random");
  for (Index added = archive.spaces(spec_); added > 0; --added) add_arm();
  archive("rng", rng_);
}

}  // namespace lapsrl
