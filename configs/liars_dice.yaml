# Liar's dice with one die each, solved by CFR in seconds.
seed: 42
nashconv: {every: 1}
nashconv_auto_resume: true

equilibrium:
  game: liars_dice
  algorithm: cfr
  cfr: {iterations: 1000, iterations_per_generation: 100}
