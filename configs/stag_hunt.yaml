# Two hunters must settle on the stag, and never disagree again. It also trains with
# --set temporal.trainer=iql.
seed: 42
calculate_conv: true
nashconv_auto_resume: true

temporal:
  game: stag_hunt
  total_timesteps: 100_000
  num_envs: 8
  rollout_steps: 32
  gamma: 0.99
  updates_per_generation: 100
