# A few seconds through the whole pipeline. It learns next to nothing.
calculate_conv: true
nashconv_auto_resume: true

temporal:
  game: classic_3
  total_timesteps: 2048
  updates_per_generation: 4
  satisfaction: {episodes: 64}
  ippo: {exact_iterations: 0}
