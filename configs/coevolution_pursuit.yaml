# Coevolution in a game that can be solved. The first player, the guard, is called prey here, and the
# intruder predator. All keys that are left out have the defaults for a game of two players.
seed: 42
checkpoint_every: 0
nashconv: {every: 1}

coevolution:
  game: classic_2
  k_per_block: 2
  generation_pairs: 48
  prey: {learn_episodes: 5000}
  predator: {learn_episodes: 5000}
