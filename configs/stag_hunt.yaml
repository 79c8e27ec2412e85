# x
seed: 42
calculate_conv: true
nashconv_auto_resume: true

temporal:
  game: stag_hunt
