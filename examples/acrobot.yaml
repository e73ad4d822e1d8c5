# Three torques at the elbow must swing the tip up. Each step until then costs 1.
seed: 1
runs: 10
episodes: 10
env: acrobot
agents:
  - {name: LaPSRL, type: lapsrl}
  - {name: ensemble, type: lapsrl, sampler: ensemble}
  - {name: optimism, type: lapsrl, best_of: 3}
  - {name: last layer, type: psrl, model: neural_linear_dynamics}
  - {name: point estimate, type: epsilon_greedy, epsilon: 0}
