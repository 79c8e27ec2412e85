# Connect Four for three players, in under two minutes on two Zen 5 cores.
seed: 42

alphazero:
  game: connect_four(players=3)
  generations: 42
  network: {blocks: 2, channels: 32}
  # Most games are drawn, so values are small. They need more weight than usual, both against the
  # prior and in the loss.
  search:
    simulations: 32
    c_puct: 0.6
    first_play_reduction: 0.05
  self_play:
    games: 800
    games_per_task: 400
    max_opening_moves: 18
    final_temperature: 1
  training:
    optimizer: muon
    learning_rate: 0.012
    samples_per_position: 2
    value_weight: 10
    value_lambda: 0.8
    window_games: 2400
  evaluation: {every: 21, games: 240, opponent_games: 60, simulations: 32}
