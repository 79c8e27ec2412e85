# Python and the outside readers that tests check Agon with. `tools/test --full` installs them.
name: agon-checks
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pip
  - spot=2.15
  - pip:
      - grpcio-tools>=1.70,<2
      - ltlf2dfa>=2,<3
      - numpy<3
      - onnxruntime>=1.20,<2
      - safetensors<1
      - tensorboard>=2.20,<3
      - torch==2.11.0  # The wheel is installed beside it, so it is the version in pyproject.toml.
