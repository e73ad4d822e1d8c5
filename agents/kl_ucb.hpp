#pragma once

#include <cstdint>
#include <optional>

#include <lapsrl/agents/ucb.hpp>

namespace lapsrl {

struct KlUcbOptions {
  double exploration = 1;
  double log_log = 0;
  std::optional<double> noise_std{};
  std::uint64_t seed = 0;  ///< In an experiment, the runner derives it.

  void fields(auto& field) {
    field("exploration", exploration, non_negative, "Factor on the level log(t) + c log(log(t)).");
    field("log_log", log_log, non_negative, "c in that level. The proofs take 3.");
    field("noise_std", noise_std, positive,
          "Standard deviation in the Gaussian KL divergence. If set, that divergence is used even "
          "for rewards of 0 or 1. Default: the environment's, or else learned.");
  }
};

/// KL-UCB (Garivier and Cappé, 2011; Cappé et al., 2013). It pulls each arm once, and then the one
/// with the highest bound. After t pulls in all, that of an arm with n pulls of mean p is
///
///   max {q : n d(p, q) <= exploration (log t + c log log t)}
///   d(p, q) = p log(p / q) + (1 - p) log((1 - p) / (1 - q))    for rewards of 0 or 1
///   d(p, q) = (p - q)^2 / (2 noise_std^2)                      for all others
///
/// log log t counts as 0 while it is negative.
class KlUcb final : public Agent, public HasPolicy, public LearnsLive {
 public:
  using Options = KlUcbOptions;

  /// Throws InputError unless the environment is a bandit without contexts.
  explicit KlUcb(const EnvSpec& spec, const Options& options = {});
  const Options& options() const { return options_; }

  Action act(const Observation& observation) override { return act_within(observation, {}); }
  Action act_within(const Observation& observation, const Mask& mask) override;
  ArmChoice choose_among(const Observation& context, const Offer& offer,
                         std::optional<Index> draws) override;
  void observe(const Observation& observation, const Action& action, const Step& step) override;
  Policy policy() override { return arms_.policy(); }

  /// The Bernoulli divergence takes any reward from 0 to 1, and no other.
  void check_reward(double reward) const override;
  void add_arm() override { arms_.add_arm(); }
  bool can_forget() const override { return true; }
  void forget(const Observation& observation, const Action& action, const Step& step) override {
    arms_.forget(observation, action, step);
  }

  void reseed(std::uint64_t seed) override { rng_ = rng_.branch(seed); }
  void persist(Archive& archive) override;

  /// It is infinite before the arm's first pull.
  double bound(Index arm);

 private:
  bool is_bernoulli() const { return arms_.spec().binary_rewards && !options_.noise_std; }

  Options options_;
  /// Keeps the means, the noise and the outliers, so the two agents differ only in their bounds.
  Ucb arms_;
  Rng rng_;
};

}  // namespace lapsrl
