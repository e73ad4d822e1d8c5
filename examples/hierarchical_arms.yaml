# A hundred arms that are much alike, about a level that the first two agents are not told.
title: Many similar arms
seed: 1
runs: 50
episodes: 2000
env: {type: gaussian_bandit, arms: 100, prior: {type: gaussian, mean: 3, std: 0.3}}
agents:
  - {name: hierarchical, type: lapsrl, model: hierarchical_arms}
  - name: independent
    type: psrl
    model: {type: gaussian_arms, prior: {type: gaussian, std: 10}}
  - {name: told the prior, type: psrl}
