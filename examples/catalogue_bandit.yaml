# Items come and go. With shared weights, a new one starts from what similar ones taught.
runs: 20
episodes: 5000
env: {type: catalogue_bandit, shelf: 50, turnover: 20}
agents:
  - {name: shared weights, type: lapsrl, model: shared_arms}
  - {name: separate arms, type: lapsrl, model: logistic_arms, sampler: normal_approximation}
  - {name: random, type: random}
