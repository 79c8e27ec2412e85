# Poker with six cards and two rounds of betting, solved by CFR in seconds.
seed: 42
nashconv: {every: 1}
nashconv_auto_resume: true

equilibrium:
  game: leduc_poker
  algorithm: cfr
  cfr: {iterations: 4000, iterations_per_generation: 400}
