# Connect Four in about ten minutes on two cores.
seed: 42

alphazero:
  game: connect_four
  generations: 64
  network: {blocks: 3, channels: 32}
  search:
    initial_simulations: 64
    simulations: 160
  self_play:
    games: 500
    games_per_task: 250
  training:
    learning_rate: 0.004
    samples_per_position: 3
