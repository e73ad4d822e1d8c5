#include <lapsrl/experiment/builtin/components.hpp>
#include <lapsrl/models/bandits/builtin_models.hpp>
#include <lapsrl/models/linear_dynamics.hpp>
#include <lapsrl/models/mlp_dynamics.hpp>
#include <lapsrl/models/neural_linear_dynamics.hpp>
#include <lapsrl/models/regression.hpp>
#include <lapsrl/models/tabular.hpp>

namespace lapsrl::detail {

void add_models(Registry& registry) {
  for_each_bandit_model([&]<class T>(std::type_identity<T>, const char* type, const char* summary) {
    registry.add_model<T>(type, summary);
  });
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
