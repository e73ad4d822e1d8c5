# For `lapsrl evaluate`. The log is generated. With z = (age - 45) / 15, the log odds of `bought` are
# -0.5 - z for a discount, -1.5 + 0.5 z for free shipping and 1.5 more on a desktop, and -1 for no
# offer. So the logging policy earns 0.337, the random one 0.340 and the best 0.529.
seed: 1
log: {path: offers.csv, action: offer, reward: bought, propensity: propensity}
agents:
  - {name: LaPSRL, type: lapsrl, model: logistic_arms}
  - {name: LinUCB, type: ucb}
  - {name: random, type: random}
