# Connect Four in under ten minutes on two Zen 4 cores.
seed: 42

alphazero:
  game: connect_four
  generations: 60
  network: {blocks: 3, channels: 32}
  search:
    initial_simulations: 48
    simulations: 104
  self_play:
    games: 600
    games_per_task: 300
    gumbel_candidates: 7
    max_opening_moves: 12
  training:
    optimizer: muon
    learning_rate: 0.012
    samples_per_position: 3
  evaluation: {every: 12}
