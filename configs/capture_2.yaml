# A guard tries to catch an intruder, who may escape to the goal.
seed: 42
calculate_conv: true
nashconv_auto_resume: true

temporal:
  game: capture_2
  total_timesteps: 2_000_000
  num_envs: 64
  rollout_steps: 64
  gamma: 0.99
  updates_per_generation: 50
  ippo:
    learning_rate: 0.01
    anneal_learning_rate: true
    epochs: 2
    gae_lambda: 0.6
    entropy_weight: 0.2
    final_entropy_weight: 0.02
