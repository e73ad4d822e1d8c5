# The swimmer is never put back, so agents decide for themselves when to draw again.
title: RiverSwim without resets
seed: 1
runs: 50
episodes: 250
env: {type: river_swim, continuing: true}
agents: [psrl, lapsrl, epsilon_greedy, ucrl2]
