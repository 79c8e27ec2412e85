# Leduc poker, learned by networks from sampled games alone, in about three minutes on Zen 5.
seed: 42
nashconv: {every: 1}

equilibrium:
  game: leduc_poker
  algorithm: ppo
  ppo:
    total_timesteps: 120_000_000
    steps_per_update: 8192
    updates_per_generation: 1000
    learning_rate: 0.001
    entropy_weight: 0.015
    final_entropy_weight: 0.005
