# Only balance at the top pays, and effort costs, so doing nothing is a local optimum.
# At the second point, agents are not told the reward function.
seed: 1
runs: 10
episodes: 16
env: sparse_pendulum
agents:
  - {name: LaPSRL, type: lapsrl}
  - {name: ensemble, type: lapsrl, sampler: ensemble}
  - {name: optimism, type: lapsrl, best_of: 3}
  - {name: last layer, type: psrl, model: neural_linear_dynamics}
  - {name: point estimate, type: epsilon_greedy, epsilon: 0}
sweep:
  env.publish_reward: [true, false]
