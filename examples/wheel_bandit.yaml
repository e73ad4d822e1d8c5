# The noise and the scale of the rewards are not published, so each model learns them.
runs: 8
episodes: 2000
env: {type: wheel_bandit, delta: 0.5}
agents:
  - {name: neural, type: lapsrl, model: neural_arms}
  - {name: linear, type: psrl, model: linear_arms}
  - {name: random, type: random}
