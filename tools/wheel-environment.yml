# What building the wheel needs beside the toolchain. tools/install --for-wheel installs it.
name: agon-wheel
channels:
  - conda-forge
  - nodefaults
dependencies:
  - patchelf=0.17
