#pragma once

#include <optional>

#include <lapsrl/core/limits.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/envs/environment.hpp>

namespace lapsrl {

/// What all bandits without contexts share: arm means that are given or drawn from a prior in each
/// run, and regret as the gap to the best mean. To add one, implement pull().
class Bandit : public Environment, private GroundTruth {
 public:
  const GroundTruth* ground_truth() const final { return this; }

 protected:
  /// Takes either `means`, or `arms` and a prior in `spec`; `fallback` is the default of that
  /// prior. Fills in the spaces of `spec`. Throws OptionError if the two ways are mixed.
  Bandit(EnvSpec spec, const OptionalList<double>& means, std::optional<Index> arms = {},
         const Distribution& fallback = {});

  /// A reward from an arm with this mean.
  virtual double pull(double mean, Rng& rng) const = 0;

 private:
  void draw_instance(Rng& rng) final;
  Observation start(Rng& /*rng*/) final { return {}; }
  Step advance(const Action& action, Rng& rng) final;

  const World& world() const final { return arms_; }
  double optimal_value(const Observation& start) const final;
  double gap(const Observation& observation, const Action& action, Index time) const final;
  bool drawn_from_prior() const final { return spec().prior.has_value(); }

  ArmMeans arms_;
  double best_mean_ = 0;
};

}  // namespace lapsrl
