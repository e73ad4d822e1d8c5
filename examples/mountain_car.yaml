# Only the goal pays, so an agent must believe that it can get there before it tries.
# At the second point, agents are not told the reward function.
seed: 1
runs: 10
episodes: 10
env: {type: mountain_car, horizon: 200}
agents:
  - {name: LaPSRL, type: lapsrl}
  - {name: ensemble, type: lapsrl, sampler: ensemble}
  - {name: optimism, type: lapsrl, best_of: 3}
  - {name: last layer, type: psrl, model: neural_linear_dynamics}
  - {name: point estimate, type: epsilon_greedy, epsilon: 0}
sweep:
  env.publish_reward: [true, false]
