# Hex on 7x7 in about a minute on two cores.
seed: 42

alphazero:
  game: hex(size=7)
  generations: 110
  training: {optimizer: muon, learning_rate: 0.012, batch_size: 256}
