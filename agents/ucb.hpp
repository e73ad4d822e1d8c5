#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <lapsrl/agents/agent.hpp>
#include <lapsrl/agents/ridge_fit.hpp>
#include <lapsrl/core/env_spec.hpp>
#include <lapsrl/core/options.hpp>

namespace lapsrl {

struct UcbOptions {
  std::optional<double> exploration{};
  std::optional<double> noise_std{};
  std::optional<double> ridge{};
  std::uint64_t seed = 0;  ///< In an experiment, the runner derives it.

  void fields(auto& field) {
    field("exploration", exploration, non_negative,
          "c in the bound mean + sqrt(c log(t)) standard errors. On rewards of 0 or 1, 8 is UCB1. "
          "Default: 4, or 1 with contexts.");
    field("noise_std", noise_std, positive,
          "Scale of the reward noise. Default: the environment's, or 0.5 for rewards of 0 or 1.");
    field("ridge", ridge, positive,
          "With contexts: the penalty on each squared weight. Default: the noise's variance over "
          "that of the environment's prior, or over 1, but at most 1.");
  }
};

/// Pulls each arm once, and then the arm with the highest upper confidence bound. With contexts it
/// is disjoint LinUCB: each arm's mean and standard error come from its own ridge regression.
class Ucb final : public Agent {
 public:
  using Options = UcbOptions;

  /// Throws InputError unless the environment is a bandit whose noise scale is known or given.
  explicit Ucb(const EnvSpec& spec, const Options& options = {});
  const Options& options() const { return options_; }

  Action act(const Observation& observation) override;
  void observe(const Observation& observation, const Action& action, const Step& step) override;

  ArmChoice choose_among(const Observation& context, const Offer& offer,
                         std::optional<Index> draws) override;
  /// Exact: the arms that share the highest bound are equally likely.
  double propensity(const Observation& observation, const Action& action, Index draws) override;
  void add_arm() override;
  bool can_forget() const override { return true; }
  void forget(const Observation& observation, const Action& action, const Step& step) override;

  void persist(Archive& archive) override;

  /// Each arm's bound, which is infinite before its first pull. Lasts until the next call.
  const Vector& bounds(const Observation& observation);

 private:
  void check(const Observation& observation, const Action& action, const Step& step) const;
  /// How many standard errors a bound lies above its mean, times the noise.
  double width() const;
  double bound(const Observation& context, Index arm, double width);
  /// Makes room for `count` arms in all.
  void grow(Index count);

  EnvSpec spec_;
  Options options_;
  Rng rng_;
  std::vector<detail::RidgeFit> arms_;
  Index pulls_ = 0;
  Vector bounds_;
};

}  // namespace lapsrl
