# A token triples each time that it is given away. Both feast only if the first to receive gives back.
seed: 42
calculate_conv: true
nashconv_auto_resume: true

temporal:
  game: gift_refinements
  total_timesteps: 1_000_000
  num_envs: 32
  rollout_steps: 64
  gamma: 0.99
  updates_per_generation: 100
  ippo:
    learning_rate: 0.005
    anneal_learning_rate: true
    epochs: 2
    gae_lambda: 0.6
    entropy_weight: 0.1
    final_entropy_weight: 0.01
