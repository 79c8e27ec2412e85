# Protobuf comes first: Torch would otherwise define its targets from the wrong package.
find_package(Protobuf CONFIG REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(RocksDB CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(dnnl CONFIG REQUIRED)
find_package(Torch CONFIG REQUIRED)

# oneDNN's thread count is set through its OpenMP runtime.
find_library(AGON_OPENMP_LIBRARY omp REQUIRED)
