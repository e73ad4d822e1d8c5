#pragma once

#include <cstdint>

#include <lapsrl/agents/abilities.hpp>
#include <lapsrl/agents/agent.hpp>
#include <lapsrl/core/env_spec.hpp>

namespace lapsrl {

struct RandomAgentOptions {
  std::uint64_t seed = 0;  ///< In an experiment, the runner derives it.

  void fields(auto& /*field*/) {}
};

/// Draws every action from the action space, and learns nothing.
class RandomAgent final : public Agent, public LearnsLive, public StatesProbabilities {
 public:
  using Options = RandomAgentOptions;
  explicit RandomAgent(const EnvSpec& spec, const Options& options = {})
      : spec_(spec), rng_(derive_seed(options.seed, 0, "agent")) {}

  Action act(const Observation& /*observation*/) override {
    return spec_.action_space.sample(rng_);
  }
  Action act_within(const Observation& /*observation*/, const Mask& mask) override {
    check_mask(mask, spec_.action_space);
    return sample_within(spec_.action_space, mask, rng_);
  }

  ArmChoice choose_among(const Observation& context, const Offer& offer,
                         std::optional<Index> draws) override;
  Vector probabilities(const Observation& context, const Offer& offer) override;
  bool learns() const override { return false; }
  void add_arm() override { spec_.add_arm(); }
  bool can_forget() const override { return true; }
  void forget(const Observation& /*observation*/, const Action& /*action*/,
              const Step& /*step*/) override {}
  void reseed(std::uint64_t seed) override { rng_ = rng_.branch(seed); }
  void persist(Archive& archive) override;

 private:
  EnvSpec spec_;
  Rng rng_;
};

}  // namespace lapsrl
