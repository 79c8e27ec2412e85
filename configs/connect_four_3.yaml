# Connect Four for three players, in about ten minutes on two cores.
seed: 42

alphazero:
  game: connect_four(players=3)
  generations: 40
  network: {blocks: 3, channels: 32}
  search:
    initial_simulations: 40
    simulations: 80
  self_play:
    games: 400
    games_per_task: 200
    gumbel_candidates: 7
    max_opening_moves: 9
  training:
    optimizer: muon
    learning_rate: 0.012
    samples_per_position: 3
  evaluation: {every: 10, games: 240, opponent_games: 60}
