# Connect Four for one GPU, which the learner and the workers share, and about eight cores.
# Its sizes are estimates: it has not been run on a GPU.
seed: 42
device: cuda

alphazero:
  game: connect_four
  generations: 100
  network: {blocks: 6, channels: 128, head_channels: 16, hidden_units: 256}
  search:
    initial_simulations: 128
    simulations: 400
  self_play:
    games: 4096
    games_per_task: 512
    parallel_games: 512
  training:
    learning_rate: 0.002
    batch_size: 1024
    window_games: 8192
