# A few seconds through the whole pipeline. It learns next to nothing.
calculate_conv: true
nashconv_auto_resume: true

temporal:
  game: matrix
  reward: payoff
  matrix:
    actions: [swerve, straight]
    row_payoffs: [[0, -1], [1, -10]]
  total_timesteps: 2048
  updates_per_generation: 4
  satisfaction: {episodes: 64}
