#include <string>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/planners/learning_planner.hpp>

namespace lapsrl {

void LearningPlanner::persist_lasting(Archive& archive) {
  const std::string entry = "learned by " + std::string(name());
  if (archive.has(entry)) archive.section(entry, [&](Archive& inner) { persist_learned(inner); });
}

}  // namespace lapsrl
