# Othello. A starting point: its strength has not been measured.
seed: 42

alphazero:
  game: othello
  generations: 40
  network: {blocks: 3, channels: 32, hidden_units: 128}
  search:
    initial_simulations: 32
    simulations: 96
  self_play:
    games: 256
    games_per_task: 128
  training:
    samples_per_position: 3
