// Usage: train_policy FILE. Learns the boat's drag and current, and saves a policy.

#include <iostream>

#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/core/positive_priors.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/experiment/learn.hpp>
#include <lapsrl/models/simulator.hpp>
#include <lapsrl/planners/value_search.hpp>

#include "boat.hpp"

using namespace lapsrl;

void sail(const Vector& parameters, Transitions& batch) {
  const auto position = batch.states.col(0).array();
  const auto velocity = batch.states.col(1).array();
  const Eigen::ArrayXd slip = velocity - parameters[1] - parameters[2] * position.sin();
  batch.next_states.col(1) =
      velocity + 0.2 * (batch.actions.col(0).array() - parameters[0] * slip * slip.abs());
  batch.next_states.col(0) = batch.states.col(0) + 0.2 * batch.next_states.col(1);
  batch.rewards = -batch.next_states.col(0).array().square();
}

int main(int argc, char** argv) try {
  if (argc != 2) throw InputError("usage: train_policy FILE");
  Boat boat;
  const Equations equations{
      .parameters = {{"drag", LogNormal()}, {"current", Gaussian()}, {"swell", Gaussian()}},
      .step = sail};
  LaPsrl agent(Simulator(boat.spec(), equations), ValueSearch(), {.seed = 1});
  learn(boat, agent, {.episodes = 5});
  for (const auto& [name, draws] : agent.posterior(100).by_name)
    std::cout << name << ": " << draws.mean() << '\n';

  const Policy policy = agent.policy();
  for (const double earned : evaluate_policy(boat, policy, 3)) std::cout << earned << '\n';
  policy.save(argv[1]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
