# Othello, with about six times the work of its shorter preset.
seed: 42

alphazero:
  game: othello
  generations: 400
  search: {initial_simulations: 12, simulations: 32}
  training: {samples_per_position: 1.5}
