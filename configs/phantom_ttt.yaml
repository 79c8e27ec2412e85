# Tic-tac-toe in which the other's stones are hidden. CFR fills a table of six million decisions.
seed: 42
nashconv: {every: 1}
nashconv_auto_resume: true

equilibrium:
  game: phantom_ttt
  algorithm: cfr
  cfr: {variant: dcfr, iterations: 100, iterations_per_generation: 25}
