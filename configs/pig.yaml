# Pig to 50, a game with a die, in about three minutes on two cores.
seed: 42

alphazero:
  game: pig(target=50)
  generations: 60
  network: {blocks: 1, channels: 64, head_channels: 64, hidden_units: 64}
  search:
    simulations: 16
  self_play:
    games: 2000
    games_per_task: 1000
    gumbel_candidates: 2
    max_opening_moves: 30
  training:
    batch_size: 512
    samples_per_position: 2
    # The dice make a game's result a noisy target, so the search's values count for more.
    value_lambda: 0.3
    window_games: 4000
  evaluation: {every: 20, games: 2000, opponent_games: 200, simulations: 16, opening_moves: 0}
