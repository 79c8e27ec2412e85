# Poker with three cards, solved by CFR in a second.
seed: 42
nashconv: {every: 1}
nashconv_auto_resume: true

equilibrium:
  game: kuhn_poker
  algorithm: cfr
  cfr: {iterations: 1000, iterations_per_generation: 100}
