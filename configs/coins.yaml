# Each agent must pick up a coin of its own colour before one of the other's.
seed: 42
calculate_conv: true
nashconv_auto_resume: true
nashconv: {episodes: 400}

temporal:
  game: coins
  total_timesteps: 1_500_000
  num_envs: 16
  rollout_steps: 128
  gamma: 0.99
  updates_per_generation: 50
  ippo:
    learning_rate: 0.003
    anneal_learning_rate: true
    epochs: 2
    gae_lambda: 0.8
