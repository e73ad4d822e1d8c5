#pragma once

#include <cstdint>

#include <lapsrl/agents/agent.hpp>
#include <lapsrl/core/ground_truth.hpp>
#include <lapsrl/core/owned.hpp>
#include <lapsrl/planners/planner.hpp>

namespace lapsrl {

struct OracleOptions {
  std::uint64_t seed = 0;  ///< In an experiment, the runner derives it.

  void fields(auto& /*field*/) {}
};

/// Plans in the true world. It is the only agent that is given the ground truth.
class Oracle final : public Agent {
 public:
  using Options = OracleOptions;
  static constexpr bool needs_ground_truth = true;

  /// `truth` must outlast the agent. Throws OptionError if the planner does not fit its world.
  Oracle(EnvSpec spec, const GroundTruth& truth, Owned<Planner> planner,
         const Options& options = {});

  /// Throws NumericalError if the true world has no solution.
  void begin_episode() override;
  /// Throws InputError before the first begin_episode() and past the horizon.
  Action act(const Observation& observation) override { return act_within(observation, {}); }
  Action act_within(const Observation& observation, const Mask& mask) override;
  ArmChoice choose_among(const Observation& context, const Offer& offer,
                         std::optional<Index> draws) override;
  void persist(Archive& archive) override;

 private:
  EnvSpec spec_;
  const GroundTruth* truth_;
  Owned<Planner> planner_;
  Rng rng_;
  Index time_;
};

}  // namespace lapsrl
