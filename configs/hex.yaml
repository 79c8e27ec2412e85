# Hex on a 7x7 board, with Othello's settings.
seed: 42

alphazero:
  game: hex(size=7)
  generations: 40
  network: {blocks: 3, channels: 32, hidden_units: 128}
  search:
    initial_simulations: 24
    simulations: 40
  self_play:
    games: 300
    games_per_task: 150
    gumbel_candidates: 8
  training:
    optimizer: muon
    learning_rate: 0.012
    samples_per_position: 3
    value_lambda: 0.9
    window_games: 600
  evaluation: {every: 10, games: 200, opponent_games: 40, simulations: 32}
