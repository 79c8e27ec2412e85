# The pinned toolchain: compiler, build tools and libraries. tools/agon installs it.
name: agon
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler=1.11
  - cmake=4
  - ninja=1
  - mold=2
  - ccache=4
  - pkg-config
  - libtorch=2.10.0=cpu_mkl*
  - onednn=3.13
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
  - openssl=3
  - gtest=1
