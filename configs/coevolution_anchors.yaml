# Prey alone against the heuristic predator: the source of the shipped bundle.
seed: 38
num_runs: 12
checkpoint_every: 0

coevolution:
  k_per_block: 10
  generation_pairs: 2
  prey: {population: 8}
  predator: {brain: heuristic}
