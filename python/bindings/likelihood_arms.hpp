#pragma once

#include <lapsrl/models/contextual_arms.hpp>

#include "components.hpp"

namespace lapsrl::python {

/// A bandit each of whose arms has a Likelihood's parameters.
class LikelihoodArms final : public ContextualArmsModel<BatchPotential> {
 public:
  using Options = ObjectOptions;

  /// `prior` is an arm without data.
  LikelihoodArms(const EnvSpec& spec, const BatchPotential& prior)
      : ContextualArmsModel("python_arms", spec, prior), prior_(prior) {}

  /// Refuses rewards whose likelihood is 0 or NaN wherever the prior has weight, and those that
  /// would make an arm's posterior improper, as a negative count does.
  void check_rewards(const ArmRewards& batch) const override;

 private:
  BatchPotential prior_;
};

}  // namespace lapsrl::python
