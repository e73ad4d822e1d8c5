# Deep sea as an image. All three agents learn values with the same network.
runs: 6
episodes: 400
env: {type: pixel_deep_sea, size: 12}
agents:
  - {name: LaPSRL, type: lapsrl}
  - {name: Ensemble, type: lapsrl, sampler: ensemble}
  - {name: Epsilon-greedy, type: epsilon_greedy}
