# Four agents must each eat an apple and never be zapped. One reward at the end of 1,000 steps is too
# faint to learn from at this budget, so they are paid when it happens.
seed: 42
calculate_conv: true
nashconv_auto_resume: true
nashconv: {episodes: 400}

temporal:
  game: harvest
  reward: handcrafted
  total_timesteps: 4_000_000
  num_envs: 16
  rollout_steps: 1000
  gamma: 0.995
  updates_per_generation: 50
  best_response_fraction: 0.1
  network: {hidden_units: 32}
  ippo:
    learning_rate: 0.004
    anneal_learning_rate: true
    epochs: 2
    gae_lambda: 0.97
    entropy_weight: 0.005
