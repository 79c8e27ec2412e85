# Pig to 50, a game with a die, in under two minutes on two Zen 5 cores.
seed: 42

alphazero:
  game: pig(target=50)
  generations: 60
  network: {blocks: 1, channels: 32, head_channels: 64, hidden_units: 64}
  search:
    simulations: 32
    # Rolling and stopping differ in value by a few hundredths, which must outweigh the prior.
    c_puct: 0.05
    first_play_reduction: 0
  self_play:
    games: 1000
    games_per_task: 500
    max_opening_moves: 16
    noise_weight: 0.5
  training:
    batch_size: 256
    samples_per_position: 2
    # The dice make a game's result a noisy target, so the search's values count for more.
    value_lambda: 0.3
    window_games: 2000
    window_growth: 0.03
  evaluation: {every: 20, games: 2000, opponent_games: 200, simulations: 16, opening_moves: 1}
