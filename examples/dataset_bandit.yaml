# Guess whether each seed germinates, and learn only whether the guess was right.
# The data is generated; see regression.yaml.
seed: 1
runs: 20
episodes: 120
env: {type: dataset_bandit, data: {path: seeds.csv, target: germinated}}
agents:
  - {name: logistic, type: lapsrl, model: logistic_arms}
  - {name: linear, type: psrl, model: linear_arms}
  - {name: LinUCB, type: ucb}
  - {name: random, type: random}
