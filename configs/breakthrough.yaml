# Breakthrough in about two minutes on two cores.
seed: 42

alphazero:
  game: breakthrough
  generations: 64
  training: {optimizer: muon, learning_rate: 0.012, batch_size: 256}
