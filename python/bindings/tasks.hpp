#pragma once

// Gymnasium's environments. Each calls an adapter of the package, which deals in flat arrays.

#include <lapsrl/envs/vector_environment.hpp>

#include "host.hpp"

namespace lapsrl::python {

/// Of a Description. Requires the GIL.
EnvSpec spec_of_task(nb::handle task, const std::shared_ptr<Host>& host);
/// Of a Codec. Requires the GIL.
Space space_of(nb::handle codec);
/// Of an array, or of None for an empty one. Requires the GIL. Throws InputError unless it has
/// entries, and those are 0 or 1.
Mask mask_of(nb::handle flags);

/// Fills in the rewards, and marks the ends, by a KnownReward. Requires the GIL.
void apply_reward(nb::handle reward, Transitions& batch);

/// Of an OpenTask.
class PythonEnvironment : public Environment {
 public:
  PythonEnvironment(const Held& task, EnvSpec spec) : Environment(std::move(spec)), task_(task) {}
  PythonEnvironment(const Held& task, const std::shared_ptr<Host>& host)
      : PythonEnvironment(task, task.use([&](nb::handle own) { return spec_of_task(own, host); })) {
  }

  const Offer* current_offer() const override { return offer_ ? &*offer_ : nullptr; }
  Mask action_mask() const override { return mask_; }

 protected:
  const Held& task() const { return task_; }

 private:
  void draw_instance(Rng& /*rng*/) override { next_seed_ = instance_seed(); }
  void reseed_streams(std::uint64_t seed) override;
  Observation start(Rng& rng) override;
  Step advance(const Action& action, Rng& rng) override;

  Held task_;
  std::optional<std::uint64_t> next_seed_;  ///< Only the reset that begins an instance has one.
  std::optional<Offer> offer_;
  Mask mask_;
};

/// Of an OpenLanes, which has its own seed.
class PythonLanes final : public VectorEnvironment {
 public:
  PythonLanes(Held lanes, EnvSpec spec) : lanes_(std::move(lanes)), spec_(std::move(spec)) {}

  const EnvSpec& spec() const override { return spec_; }
  std::vector<LaneUpdate> reset(std::optional<std::uint64_t> seed) override;
  std::vector<LaneUpdate> step(const std::vector<Action>& actions) override;

 private:
  Held lanes_;
  EnvSpec spec_;
};

}  // namespace lapsrl::python
