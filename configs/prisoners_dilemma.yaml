# Twenty rounds of the Prisoner's Dilemma, scored by their payoffs.
seed: 42
calculate_conv: true
nashconv_auto_resume: true

temporal:
  game: prisoners_dilemma
  reward: payoff
  total_timesteps: 200_000
  num_envs: 32
  rollout_steps: 64
  gamma: 0.5
  updates_per_generation: 25
  ippo:
    learning_rate: 0.001
    anneal_learning_rate: true
    epochs: 2
    entropy_weight: 0.01
