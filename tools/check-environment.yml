# Python and the outside readers that tests check Agon's files with. `tools/test --full` installs them.
name: agon-checks
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      - grpcio-tools>=1.70,<2
      - numpy<3
      - safetensors<1
      - tensorboard>=2.20,<3
      - torch==2.11.0  # The wheel is installed beside it, so it is the version in pyproject.toml.
