# A Bayesian network learns a two-link arm. Regret is against a planner that knows it.
seed: 1
runs: 10
episodes: 10
env: reacher
agents:
  - {name: LaPSRL, type: lapsrl}
  - {name: ensemble, type: lapsrl, sampler: ensemble}
  - {name: optimism, type: lapsrl, best_of: 3}
  - {name: last layer, type: psrl, model: neural_linear_dynamics}
  - {name: point estimate, type: epsilon_greedy, epsilon: 0}
