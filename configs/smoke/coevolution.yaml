coevolution:
  k_per_block: 2
  generation_pairs: 1
  tie_episodes: 5
  matrix_episodes: 5
  prey: {population: 4, learn_episodes: 10, episodes: 5}
  predator: {population: 4, episodes: 5, start: cold_start}
  probe: {every: 1, episodes: 5, predator: false}
