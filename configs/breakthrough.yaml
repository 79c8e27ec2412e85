# Breakthrough in about five minutes on two cores.
seed: 42

alphazero:
  game: breakthrough
  generations: 30
  network: {blocks: 3, channels: 32, hidden_units: 128}
  search:
    initial_simulations: 24
    simulations: 40
  self_play:
    games: 200
    games_per_task: 100
    gumbel_candidates: 8
  training:
    optimizer: muon
    learning_rate: 0.012
    samples_per_position: 3
    window_games: 400
  evaluation: {every: 10, games: 100, opponent_games: 40, simulations: 32}
