# Othello in about two minutes on two cores.
seed: 42

alphazero:
  game: othello
  generations: 80
  search: {initial_simulations: 12, simulations: 24}
  training: {samples_per_position: 1.5}
