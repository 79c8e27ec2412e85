# The programs that tools/bench compares Agon with.
name: agon-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch=2.10.0=cpu_mkl*
  - stable-baselines3=2
  - pip
  - pip:
      - cmaes>=0.11,<1
      - jax==0.6.2  # with its older CPU runtime, the fastest for mctx of the versions tried
      - LiteEFG>=1,<2
      - mctx<1
      - open_spiel>=1.6,<3
      - pgx>=2,<3
      - safetensors<1
