# Phantom tic-tac-toe, learned by networks from sampled games alone.
seed: 42
nashconv: {every: 5}

equilibrium:
  game: phantom_ttt
  algorithm: ppo
  ppo:
    total_timesteps: 40_000_000
    updates_per_generation: 500
    magnet_weight: 0.2
