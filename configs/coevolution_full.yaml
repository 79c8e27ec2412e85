# The full campaign: seeds 42 to 45, each from its own anchor.
seed: 42
num_runs: 4
checkpoint_every: 0

calculate_conv: true

coevolution:
  k_per_block: 10
  generation_pairs: 5
  bundle: bundles/prey
  prey: {population: 24, learn_episodes: 50, episodes: 25}
  predator: {population: 16, episodes: 25, start: heuristic_imitation_pretrain}
