# A guard keeps two intruders from the goal.
seed: 42
calculate_conv: true
nashconv_auto_resume: true

temporal:
  game: classic_3
  total_timesteps: 1_500_000
  num_envs: 64
  rollout_steps: 64
  gamma: 0.99
  updates_per_generation: 50
  ippo:
    exact_iterations: 0
    learning_rate: 0.01
    anneal_learning_rate: true
    epochs: 2
    gae_lambda: 0.6
    entropy_weight: 0.2
    final_entropy_weight: 0.02
