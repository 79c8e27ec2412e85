# A few seconds through the whole pipeline. It learns next to nothing.
checkpoint_every: 2

alphazero:
  game: hex(size=5)
  generations: 3
  network: {blocks: 1, channels: 16, hidden_units: 32}
  search:
    simulations: 16
  self_play:
    games: 32
    games_per_task: 8
  training:
    batch_size: 32
    samples_per_position: 2
    window_games: 32
  evaluation:
    every: 2
    games: 16
    opponents: [random, rollouts:16]
    opponent_games: 8
    simulations: 8
