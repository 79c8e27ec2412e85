# `agon keys` lists every key.
calculate_conv: true

temporal:
  game: "my_game"
  total_timesteps: 50_000
  num_envs: 8
  rollout_steps: 32
  updates_per_generation: 20
