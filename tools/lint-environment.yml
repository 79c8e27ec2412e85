# The pinned linters. tools/lint installs them beside the toolchain.
name: agon-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang=22
  - clang-tools=22
  - buf=1.66
  - shellcheck=0.11
  - ruff=0.16
  - mypy=2.3
