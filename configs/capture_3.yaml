# A guard tries to catch either of two intruders.
seed: 42
calculate_conv: true
nashconv_auto_resume: true

temporal:
  game: capture_3
  total_timesteps: 1_200_000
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
