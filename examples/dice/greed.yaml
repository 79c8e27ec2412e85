# A die, three players and points of their own. It trains in seconds.
calculate_conv: true

alphazero:
  game: greed
  generations: 8
  network: {blocks: 0, channels: 16, hidden_units: 32}
  search: {simulations: 16, c_puct: 0.3}
  self_play: {games: 300, games_per_task: 150, max_opening_moves: 2}
  training: {batch_size: 64, samples_per_position: 8, value_lambda: 0.3}
  evaluation: {every: 4, games: 600, opponents: [random], opening_moves: 1, simulations: 16}
