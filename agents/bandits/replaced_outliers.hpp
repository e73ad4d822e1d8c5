#pragma once

#include <span>
#include <vector>

#include <lapsrl/core/arm_rewards.hpp>

namespace lapsrl {
class Archive;
}

namespace lapsrl::detail {

/// The few pulls that went into an agent's sums with an outlier replaced, or that may yet turn out
/// to have one, so that it can forget the same that it learned.
class ReplacedOutliers {
 public:
  struct Entry {
    ArmReward given{};
    ArmReward learned{};
    bool is_older = false;  ///< In its arm's RidgeFit.

    void persist(Archive& archive, Index features, Index arms);
  };

  void add(const ArmReward& given, const ArmReward& learned) { pulls_.push_back({given, learned}); }
  /// Oldest first.
  std::span<Entry> entries() { return pulls_; }
  /// What was learned for `given`, which is being forgotten.
  ArmReward take(const ArmReward& given);

  void persist(Archive& archive, Index features, Index arms);

 private:
  std::vector<Entry> pulls_;
};

}  // namespace lapsrl::detail
