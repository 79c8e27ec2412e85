# A token triples each time that it is given away. Both feast only if the first to receive gives back.
seed: 42
calculate_conv: true
nashconv_auto_resume: true

temporal:
  game: gift_refinements
  total_timesteps: 800_000
  num_envs: 32
  rollout_steps: 64
  gamma: 0.99
  updates_per_generation: 100
  ippo:
    exact_iterations: 1
    kl_weight: 0.05
    magnet_weight: 0.02
    magnet_rate: 0.02
    entropy_weight: 0.003
    final_entropy_weight: 0
    learning_rate: 0.01
    anneal_learning_rate: true
    epochs: 4
    minibatches: 8
