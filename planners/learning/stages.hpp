#pragma once

#include <lapsrl/planners/actor_critic.hpp>

namespace lapsrl::detail {

/// The settings that change in the course of a run.
struct Stage {
  double discount;
  Index return_steps;
  float caution;         ///< With which it learns from its critics.
  float acting_caution;  ///< With which it chooses among candidates.
  double drift;          ///< The deviation of that noise.
  float narrowing;       ///< Of the policy's entropy, for each continuous coordinate.
  double carried_share;  ///< Of the paths that a later update goes on with.
};

/// A run starts bold and short-sighted, and settles down. The care that keeps a good gait from
/// falling would keep a poor one from getting better, so it comes late.
class Stages {
 public:
  Stages(const EnvSpec& spec, const ActorCriticOptions& options);

  /// After so many `steps` of a run. Those spent `searching` for a first reward bring it no closer
  /// to settling, as there is nothing yet to settle on.
  Stage at(double steps, double searching = 0) const;

 private:
  double settled_share(double steps) const;
  double discount(double steps) const;
  Index return_steps(double settled) const;
  double drift(double steps) const;

  ActorCriticOptions options_;
  double horizon_;
  bool is_discrete_;
  double action_dimension_;
};

}  // namespace lapsrl::detail
