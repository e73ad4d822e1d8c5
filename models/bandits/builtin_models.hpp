#pragma once

#include <type_traits>

#include <lapsrl/models/bernoulli_arms.hpp>
#include <lapsrl/models/gaussian_arms.hpp>
#include <lapsrl/models/hierarchical_arms.hpp>
#include <lapsrl/models/linear_arms.hpp>
#include <lapsrl/models/logistic_arms.hpp>
#include <lapsrl/models/neural_arms.hpp>
#include <lapsrl/models/shared_arms.hpp>

namespace lapsrl::detail {

/// Calls `visit` with the class of each built-in model of a bandit, its type in a config, and its
/// summary. The first that suits a bandit is its default, in a config and in a LiveAgent alike.
void for_each_bandit_model(auto visit) {
  using std::type_identity;
  visit(type_identity<BernoulliArms>(), "bernoulli_arms",
        "Each arm has an unknown probability of paying 1.");
  visit(type_identity<GaussianArms>(), "gaussian_arms",
        "Each arm has an unknown mean, and noisy rewards.");
  visit(type_identity<HierarchicalArms>(), "hierarchical_arms",
        "The arms' means share a prior of unknown mean and standard deviation.");
  visit(type_identity<SharedArms>(), "shared_arms",
        "One regression for all arms, on their features and on sparse columns.");
  visit(type_identity<LogisticArms>(), "logistic_arms",
        "Each arm pays 1 or 0, with log odds that are linear in the context.");
  visit(type_identity<LinearArms>(), "linear_arms",
        "Each arm's reward is linear in the context, with Gaussian noise.");
  visit(type_identity<NeuralArms>(), "neural_arms",
        "One Bayesian neural network of the context gives every arm's reward.");
}

}  // namespace lapsrl::detail
