# The connect_four preset with a wider tower and more search: under ten minutes on two Zen 5 cores.
seed: 42

alphazero:
  game: connect_four
  generations: 440
  network: {blocks: 6, channels: 32}
  search: {initial_simulations: 32, simulations: 96}
  self_play:
    gumbel_candidates: 5
    gumbel_least_spread: 0.66
    max_opening_moves: 16
  training:
    optimizer: muon
    learning_rate: 0.012
    weight_decay: 0.1
    batch_size: 256
    surprise_share: 0.7
  evaluation: {every: 110}
