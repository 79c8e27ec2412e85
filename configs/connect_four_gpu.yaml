# Connect Four for one large GPU, which the learner and the workers share, and eight cores.
# Its sizes are estimates: it has not been run on a GPU.
seed: 42
device: cuda

alphazero:
  game: connect_four
  generations: 20
  network: {blocks: 6, channels: 128, head_channels: 16, hidden_units: 256}
  search:
    initial_simulations: 32
    simulations: 96
  self_play:
    # Six tasks, each long enough that its batches stay full.
    games: 36864
    games_per_task: 6144
    parallel_games: 512
    gumbel_candidates: 7
    max_opening_moves: 16
  training:
    optimizer: muon
    learning_rate: 0.006
    batch_size: 2048
    samples_per_position: 2
    window_games: 36864
    window_growth: 0.2
    steps_per_task: 2000
  evaluation: {every: 10}
