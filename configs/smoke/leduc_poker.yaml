seed: 42
nashconv: {every: 1}

equilibrium:
  game: leduc_poker
  cfr: {iterations: 30, iterations_per_generation: 10}
