# Each agent must end with more resources than the other. The game's own objective, to claim first,
# has an equilibrium in which both fail.
seed: 42
calculate_conv: true
nashconv_auto_resume: true
nashconv: {episodes: 400}

temporal:
  game: territory
  objectives:
    - P >= 0.25 [F (holds_most_0 & G holds_most_0)]
    - P >= 0.2 [F (holds_most_1 & G holds_most_1)]
  total_timesteps: 400_000
  num_envs: 8
  rollout_steps: 256
  gamma: 1
  updates_per_generation: 50
  ippo:
    learning_rate: 0.001
    anneal_learning_rate: true
    epochs: 2
