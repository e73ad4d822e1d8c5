#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <lapsrl/core/env_spec.hpp>
#include <lapsrl/core/mask.hpp>

namespace lapsrl {

/// What has become of one lane of a VectorEnvironment.
struct LaneUpdate {
  /// What followed its action. There is none for a lane that was between episodes.
  std::optional<Step> step{};
  /// The first observation of its next episode. That comes with the last one's end, or later.
  std::optional<Observation> start{};
  /// For its next action.
  Mask mask{};
};

/// Copies of one task, called lanes, that step together and begin their episodes by themselves, as
/// Gymnasium's vector environments do. learn() plays them.
class VectorEnvironment {
 public:
  virtual ~VectorEnvironment() = default;

  /// Of one lane.
  virtual const EnvSpec& spec() const = 0;
  /// Begins an episode in each lane.
  virtual std::vector<LaneUpdate> reset(std::optional<std::uint64_t> seed) = 0;
  /// Takes an action for each lane, and ignores that of one which is between episodes.
  virtual std::vector<LaneUpdate> step(const std::vector<Action>& actions) = 0;
};

}  // namespace lapsrl
