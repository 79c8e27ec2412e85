# The pinned toolchain: compiler, build tools and libraries. tools/agon installs it.
# LibTorch is not here: it comes from PyTorch's wheel, in the version that pyproject.toml pins.
name: agon
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler=1.11
  - sysroot_linux-64=2.28  # The oldest glibc that the programs run on.
  - cmake=4
  - ninja=1
  - mold=2
  - ccache=4
  - pkg-config
  - python=3.12
  - pip
  - hatchling=1
  - onednn=3.13=omp*
  - libgrpc=1.80
  - libprotobuf=6.33
  - libabseil=20260107
  - rocksdb=11.8
  - zstd=1.5
  - zlib=1
  - spdlog=1.17
  - yaml-cpp=0.8
  - cli11=2
  - nlohmann_json=3
  - rapidjson=1.1
  - libboost-headers=1.91
  - openssl=3
  - prometheus-cpp=1.3
  - cpp-httplib>=0.28,<1
  - gtest=1
