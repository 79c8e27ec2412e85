# Twenty rounds of Rock-Paper-Scissors, scored by their payoffs. A strong entropy bonus damps cycling.
seed: 42
calculate_conv: true
nashconv_auto_resume: true

temporal:
  game: rock_paper_scissors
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
    entropy_weight: 1
