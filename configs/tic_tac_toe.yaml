# Tic-tac-toe in under a minute on two cores.
seed: 42
calculate_conv: true
nashconv_auto_resume: true

alphazero:
  game: tic_tac_toe
  generations: 20
  network: {blocks: 1, channels: 32, hidden_units: 64}
  search:
    simulations: 48
  self_play:
    games: 400
    games_per_task: 200
    max_opening_moves: 6
    temperature_moves: 9
  training:
    batch_size: 128
    samples_per_position: 8
  evaluation:
    every: 5
    # With more search, any two networks play this game equally well.
    simulations: 0
    opening_moves: 3
