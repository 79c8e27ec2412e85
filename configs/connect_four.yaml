# Connect Four in under three minutes on two Zen 5 cores.
seed: 42

alphazero:
  game: connect_four
  generations: 200
  search: {initial_simulations: 24, simulations: 72}
  self_play: {gumbel_candidates: 7, max_opening_moves: 12}
  training: {optimizer: muon, learning_rate: 0.012, batch_size: 256}
  evaluation: {every: 50}
