# Connect Four in under half an hour on two cores.
seed: 42

alphazero:
  game: connect_four
  generations: 100
  network: {blocks: 5, channels: 32}
  search:
    initial_simulations: 48
    simulations: 128
  self_play:
    games: 600
    games_per_task: 300
    gumbel_candidates: 7
    max_opening_moves: 12
  training:
    optimizer: muon
    learning_rate: 0.012
    batch_size: 256
    samples_per_position: 3
  evaluation: {every: 25}
