# Contexts of five features, and weights that each run draws from the prior.
seed: 1
runs: 20
episodes: 1000
env: {type: linear_bandit, arms: 5, features: 5, noise_std: 1}
agents:
  - {name: exact, type: psrl}
  - {name: LaPSRL, type: lapsrl}
  - {name: LinUCB, type: ucb}
  - {name: epsilon-greedy, type: epsilon_greedy}
