# One reward in ten is an outlier. No exact posterior exists under such noise, so PSRL must pretend
# that it is Gaussian: with the noise's whole variance, or with that of its usual part.
# LaPSRL uses the true likelihood, which it takes from the environment.
title: Bandit, mixture noise
seed: 1
runs: 100
episodes: 500
env:
  type: gaussian_bandit
  arms: 5
  prior: {type: gaussian, mean: 0, std: 1}
  noise:
    type: mixture
    components:
      - {weight: 0.9, mean: 0, std: 0.5}
      - {weight: 0.1, mean: 0, std: 10}
agents:
  - {name: LaPSRL (true noise), type: lapsrl}
  - {name: PSRL (wide Gaussian), type: psrl, model: {noise_std: 3.2}}
  - {name: PSRL (narrow Gaussian), type: psrl, model: {noise_std: 0.5}}
