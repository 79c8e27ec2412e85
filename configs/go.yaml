# Go on 7x7 in about two minutes on two cores.
seed: 42

alphazero:
  game: go(size=7,komi=9.5,suicide=0)
  generations: 80
  training: {optimizer: muon, learning_rate: 0.012, batch_size: 256}
