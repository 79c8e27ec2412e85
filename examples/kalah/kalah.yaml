# Kalah in well under a minute on two cores.
alphazero:
  game: kalah(seeds=4)
  generations: 12
  network: {blocks: 2, channels: 32, hidden_units: 64}
  search: {simulations: 32}
  self_play: {games: 200, games_per_task: 100}
  training: {batch_size: 128, optimizer: muon, learning_rate: 0.01}
  evaluation: {every: 4, games: 60, simulations: 32, opponent_games: 40}
