# A short run from the shipped anchors, for trying settings.
seed: 42
num_runs: 2
checkpoint_every: 0

coevolution:
  k_per_block: 10
  generation_pairs: 2
  bundle: bundles/prey
  prey: {population: 24, learn_episodes: 8, episodes: 25}
  predator: {population: 16, episodes: 12}
