# A guard keeps an intruder from the goal. Its equilibrium is mixed, and plain IPPO cycles. Large
# batches, a falling entropy bonus and rate, and advantages that lean on the critic let it settle.
seed: 42
calculate_conv: true
nashconv_auto_resume: true

temporal:
  game: classic_2
  total_timesteps: 2_500_000
  num_envs: 64
  rollout_steps: 64
  gamma: 0.975
  updates_per_generation: 50
  ippo:
    learning_rate: 0.01
    anneal_learning_rate: true
    epochs: 2
    gae_lambda: 0.25
    entropy_weight: 0.2
    final_entropy_weight: 0.015
