# Twenty rounds of Rock-Paper-Scissors, scored by their payoffs. The magnet damps cycling.
seed: 42
calculate_conv: true
nashconv_auto_resume: true

temporal:
  game: rock_paper_scissors
  reward: payoff
  total_timesteps: 100_000
  num_envs: 4
  rollout_steps: 64
  gamma: 0.5
  updates_per_generation: 100
  ippo:
    exact_iterations: 100
    kl_weight: 1
    magnet_weight: 0.2
    magnet_rate: 0.04
    entropy_weight: 0
    final_entropy_weight: 0
    learning_rate: 0.003
    anneal_learning_rate: true
    epochs: 1
    minibatches: 2
