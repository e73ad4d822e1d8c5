#pragma once

#include <vector>

#include <lapsrl/core/limits.hpp>
#include <lapsrl/envs/environment.hpp>
#include <lapsrl/planners/exact/action_values.hpp>

namespace lapsrl {

/// What all tabular environments share: steps that follow a FiniteMdp, and exact regret from its
/// optimal action values. To add one, implement fill().
class TabularEnvironment : public Environment, private GroundTruth {
 public:
  const GroundTruth* ground_truth() const final { return this; }

 protected:
  /// Throws InputError unless the spaces of `spec` are discrete and its tables within the limits.
  explicit TabularEnvironment(EnvSpec spec);

  struct Tables {
    FiniteMdp mdp;
    Vector noise_std;           ///< Of each pair's Gaussian noise.
    std::vector<double> start;  ///< The chance of each first state.
  };

  /// Fills in a new instance. It arrives as zeros, but for a start in state 0. The reset
  /// throws InputError unless the chances of the start, and of each pair of a state that is not
  /// terminal, then sum to 1. If it uses `rng`, also override drawn_from_prior().
  virtual void fill(Tables& tables, Rng& rng) const = 0;

 private:
  Tables blank_tables() const;
  /// Checks them, and scales away the rounding in chances such as 0.333.
  void settle_tables();

  void draw_instance(Rng& rng) final;
  Observation start(Rng& rng) final;
  Step advance(const Action& action, Rng& rng) final;

  const World& world() const final { return tables_.mdp; }
  double optimal_value(const Observation& start) const final;
  double gap(const Observation& observation, const Action& action, Index time) const final;

  Tables tables_;
  ActionValues values_;
  Index state_ = 0;
};

}  // namespace lapsrl
