#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include <lapsrl/models/autodiff.hpp>
#include <lapsrl/models/contextual_arms.hpp>

namespace lapsrl {

/// A context, and the reward that an arm gave in it.
struct ContextReward {
  Observation context;
  double reward = 0;
};

/// An arm for ContextualArmsModel, from two functions of `count` parameters:
///
///   struct Poisson {
///     template <class T>  // The log-likelihood, by the rules of AutoDiffPotential.
///     T operator()(const std::array<T, 2>& w, const ContextReward& pull) const {
///       const T log_rate = w[0] + w[1] * pull.context[0];
///       return pull.reward * log_rate - exp(log_rate);
///     }
///     // The mean reward, or anything that rises with it.
///     double value(const std::array<double, 2>& w, const Observation& context) const {
///       return w[0] + w[1] * context[0];
///     }
///   };
template <class Rule, int count>
class AutoDiffArm final : public AutoDiffPotential<Rule, count, ContextReward> {
  using Base = AutoDiffPotential<Rule, count, ContextReward>;

 public:
  /// Each prior is N(0, 1) by default. `traits` are promises about the posterior.
  explicit AutoDiffArm(std::array<Distribution, count> priors = {}, Rule rule = {},
                       PotentialTraits traits = {})
      : Base(std::move(priors), rule, traits), rule_(std::move(rule)) {}

  void add(const Observation& context, double reward) { Base::add({context, reward}); }

  double value(const Eigen::Ref<const Vector>& parameters, const Observation& context) const {
    std::array<double, count> own{};
    std::copy_n(parameters.data(), count, own.begin());
    return rule_.value(own, context);
  }

 private:
  Rule rule_;
};

}  // namespace lapsrl
