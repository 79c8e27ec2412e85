# Kalah in well under a minute on two cores.
alphazero:
  game: kalah(seeds=4)
  generations: 16
  network: {blocks: 2, channels: 32, hidden_units: 64}
  search: {simulations: 32}
  self_play: {games: 200, games_per_task: 100, gumbel_candidates: 6}
  training:
    optimizer: muon
    learning_rate: 0.01
    batch_size: 128
    samples_per_position: 2
    # Games are long, so values lean on the result.
    value_lambda: 0.95
  evaluation: {every: 8, games: 60, simulations: 32, opponent_games: 40}
