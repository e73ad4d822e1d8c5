# A Bayesian network learns to swing a pendulum up. Regret is against a planner that knows it.
seed: 1
runs: 10
episodes: 10
env: pendulum
agents:
  - {name: LaPSRL, type: lapsrl}
  - {name: ensemble, type: lapsrl, sampler: ensemble}
  - {name: optimism, type: lapsrl, best_of: 3}
  - {name: last layer, type: psrl, model: neural_linear_dynamics}
  - {name: point estimate, type: epsilon_greedy, epsilon: 0}
