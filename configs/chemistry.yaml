# Two agents must fuse molecules from two reactors, and then eat.
seed: 42
calculate_conv: true
nashconv_auto_resume: true

temporal:
  game: chemistry
  objectives:
    - P >= 0.9 [F (fused & F fed_0)]
    - P >= 0.9 [F (fused & F fed_1)]
  total_timesteps: 1_500_000
  num_envs: 32
  rollout_steps: 64
  gamma: 0.99
  updates_per_generation: 100
  ippo:
    learning_rate: 0.003
    anneal_learning_rate: true
    epochs: 2
    gae_lambda: 0.95
    entropy_weight: 0.1
    final_entropy_weight: 0
