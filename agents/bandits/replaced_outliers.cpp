#include <algorithm>
#include <utility>

#include <lapsrl/agents/bandits/replaced_outliers.hpp>
#include <lapsrl/core/archive.hpp>

namespace lapsrl::detail {

ArmReward ReplacedOutliers::take(const ArmReward& given) {
  const auto found = std::ranges::find(pulls_, given, &Entry::given);
  if (found == pulls_.end()) return given;
  ArmReward learned = std::move(found->learned);
  pulls_.erase(found);
  return learned;
}

void ReplacedOutliers::Entry::persist(Archive& archive, Index features, Index arms) {
  archive("arm", given.arm, 0, arms - 1);
  archive("context", given.context, features);
  archive("reward", given.reward);
  archive("learned context", learned.context, features);
  archive("learned reward", learned.reward);
  archive("older", is_older);
  learned.arm = given.arm;
}

void ReplacedOutliers::persist(Archive& archive, Index features, Index arms) {
  archive("pulls", pulls_, features, arms);
}

}  // namespace lapsrl::detail
