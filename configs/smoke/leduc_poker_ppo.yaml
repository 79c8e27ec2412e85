seed: 42
nashconv: {every: 1}

equilibrium:
  game: leduc_poker
  algorithm: ppo
  ppo: {total_timesteps: 30_000, steps_per_update: 1000, updates_per_generation: 10, hidden_units: 16}
