# A guard tries to catch an intruder, who may escape to the goal.
seed: 42
calculate_conv: true
nashconv_auto_resume: true

temporal:
  game: capture_2
  total_timesteps: 800_000
  num_envs: 32
  rollout_steps: 64
  gamma: 0.99
  updates_per_generation: 100
  ippo:
    exact_iterations: 6
    kl_weight: 0.1
    magnet_weight: 0.05
    magnet_rate: 0.02
    entropy_weight: 0.001
    final_entropy_weight: 0
    learning_rate: 0.01
    anneal_learning_rate: true
    epochs: 2
    minibatches: 8
