# The pinned toolchain: compiler, build tools and libraries. tools/agon installs it.
# For the CUDA toolchain, lines marked `#cuda` are uncommented and those marked `# cpu` are dropped.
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
  - libtorch=2.10.0=cpu_mkl*  # cpu
  #cuda - libtorch=2.10.0=cuda129_mkl*
  #cuda - cuda-version=12.9
  #cuda - cuda-nvcc
  #cuda - cuda-cudart-dev
  #cuda - cuda-libraries-dev
  #cuda - cuda-nvtx-dev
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
  - prometheus-cpp=1.3
  - cpp-httplib>=0.28,<1
  - gtest=1
