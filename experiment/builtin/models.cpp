#include <lapsrl/experiment/builtin/components.hpp>
#include <lapsrl/models/bernoulli_arms.hpp>
#include <lapsrl/models/gaussian_arms.hpp>
#include <lapsrl/models/hierarchical_arms.hpp>
#include <lapsrl/models/linear_arms.hpp>
#include <lapsrl/models/linear_dynamics.hpp>
#include <lapsrl/models/logistic_arms.hpp>
#include <lapsrl/models/mlp_dynamics.hpp>
#include <lapsrl/models/neural_arms.hpp>
#include <lapsrl/models/neural_linear_dynamics.hpp>
#include <lapsrl/models/shared_arms.hpp>
#include <lapsrl/models/tabular.hpp>

namespace lapsrl::detail {

void add_models(Registry& registry) {
  registry.add_model<BernoulliArms>("bernoulli_arms", "Each arm has an unknown chance to pay 1.");
  registry.add_model<GaussianArms>("gaussian_arms",
                                   "Each arm has an unknown mean, and noisy rewards.");
  registry.add_model<HierarchicalArms>("hierarchical_arms",
                                       "The arms' means share an unknown mean and spread.");
  registry.add_model<SharedArms>(
      "shared_arms", "One regression for all arms, on their features and on sparse columns.");
  registry.add_model<LogisticArms>(
      "logistic_arms", "Each arm pays 1 or 0, with log odds that are linear in the context.");
  registry.add_model<LinearArms>(
      "linear_arms", "Each arm's reward is linear in the context, with Gaussian noise.");
  registry.add_model<NeuralArms>("neural_arms",
                                 "Each arm's reward is a Bayesian neural network of the context.");
  registry.add_regression<LinearRegression>(
      "linear_regression", "For `lapsrl sample`: a numeric target with Gaussian noise.");
  registry.add_regression<LogisticRegression>("logistic_regression",
                                              "For `lapsrl sample`: a target with two labels.");
  registry.add_model<Tabular>("tabular",
                              "Dirichlet transitions and Gaussian rewards of unknown noise.");
  registry.add_model<LinearDynamics>("linear_dynamics",
                                     "The next state is Ax + Bu plus Gaussian noise.");
  registry.add_model<MlpDynamics>("mlp_dynamics",
                                  "A Bayesian neural network gives the next state.");
  registry.add_model<NeuralLinearDynamics>("neural_linear_dynamics",
                                           "A trained network with an exact Bayesian last layer.");
}

}  // namespace lapsrl::detail
