seed: 42
nashconv: {every: 1}

equilibrium:
  game: kuhn_poker
  cfr: {iterations: 30, iterations_per_generation: 10}
