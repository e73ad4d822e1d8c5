# The live default against Thompson sampling, as it is and with its spread tuned to each bandit.
title: Earning on bandits
seed: 1
runs: 40
tune_runs: 20
episodes: 10000
envs:
  - {name: two close arms, type: bernoulli_bandit, means: [0.45, 0.5], episodes: 100000}
  - {name: rare clicks, type: bernoulli_bandit, arms: 50, prior: {type: beta, alpha: 4, beta: 150}}
  - {name: Gaussian arms, type: gaussian_bandit, arms: 20}
  - {name: 2 features, type: linear_bandit, arms: 20, features: 2, rewards: logistic}
  - {name: 40 features, type: linear_bandit, arms: 10, features: 40, rewards: logistic}
  - {name: catalogue, type: catalogue_bandit, episodes: 5000}
  - {name: tickets, type: dataset_bandit, data: {path: tickets.csv, target: team}, episodes: 1500}
  - {name: wheel, type: wheel_bandit, delta: 0.9}
agents:
  - {name: default, type: bayes_moss}
  - {name: Thompson, type: lapsrl}
  - name: tuned Thompson
    type: lapsrl
    sampler: {type: normal_approximation}
    tune: {sampler.spread: [0.1, 0.3, 0.5, 0.7, 1]}
