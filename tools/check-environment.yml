# Python and the outside readers that tests check Agon's files with. `tools/test --full` installs them.
name: agon-checks
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch=2.10.0=cpu_mkl*
  - pip
  - pip:
      - grpcio-tools>=1.70,<2
      - numpy<3
      - safetensors<1
      - tensorboard>=2.20,<3
