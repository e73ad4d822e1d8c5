# The best place to stand depends on the size of the noise, which must be learned.
seed: 1
runs: 10
episodes: 10
env: windy_cliff
agents:
  - {name: LaPSRL, type: lapsrl}
  - {name: ensemble, type: lapsrl, sampler: ensemble}
  - {name: optimism, type: lapsrl, best_of: 3}
  - {name: last layer, type: psrl, model: neural_linear_dynamics}
  - {name: point estimate, type: epsilon_greedy, epsilon: 0}
