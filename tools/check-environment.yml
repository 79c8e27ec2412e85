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
      - cloudpickle>=3
      - grpcio>=1.70,<2
      - ipykernel>=6,<8
      - ltlf2dfa>=2,<3
      - mpe2>=1,<2
      - nanobind-backend>=1,<2
      - nbclient<1
      - numpy<3
      - onnxruntime>=1.20,<2
      - open_spiel>=2,<3
      - pandas<4
      - pettingzoo>=1.25,<2
      - pytest<10
      - safetensors<1
      - tensorboard>=2.20,<3
      - torch==2.11.0  # The wheel is installed beside it, so it is the version in pyproject.toml.
