# Go on 7x7 in about six minutes on two cores.
seed: 42

alphazero:
  game: go(size=7,komi=9.5,suicide=0)
  generations: 30
  network: {blocks: 3, channels: 32, hidden_units: 128}
  search:
    initial_simulations: 24
    simulations: 40
  self_play:
    games: 160
    games_per_task: 80
    gumbel_candidates: 8
  training:
    optimizer: muon
    learning_rate: 0.012
    samples_per_position: 3
    window_games: 320
  evaluation: {every: 10, games: 100, opponent_games: 40, simulations: 32}
