# `agon keys` lists every key. A larger game needs more generations, games and channels.
alphazero:
  game: "my_game"
  generations: 10
  network: {blocks: 2, channels: 16, hidden_units: 64}
  search: {simulations: 32}
  self_play: {games: 200, games_per_task: 100, max_opening_moves: 2}
  training: {batch_size: 64, samples_per_position: 8}
  evaluation: {every: 5, games: 60, opening_moves: 1, simulations: 32}
