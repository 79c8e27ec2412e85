# `agon solve my_game` finds the equilibrium at once. For a game that is too large to list, set
# algorithm to ppo, and remove the cfr and nashconv sections.
nashconv: {every: 1}
equilibrium:
  game: "my_game"
  algorithm: cfr
  cfr: {iterations: 500, iterations_per_generation: 100}
