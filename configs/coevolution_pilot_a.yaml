# The pilot's first arm: predators start as an imitation of the heuristic.
seed: 42
num_runs: 2
checkpoint_every: 0

coevolution:
  k_per_block: 10
  generation_pairs: 3
  bundle: bundles/prey
  prey: {population: 24, learn_episodes: 50, episodes: 25}
  predator: {population: 16, episodes: 25, start: heuristic_imitation_pretrain}
