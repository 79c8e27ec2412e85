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
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(dnnl CONFIG REQUIRED)
find_package(Torch CONFIG REQUIRED)

find_path(AGON_HTTPLIB_INCLUDE httplib.h REQUIRED)
add_library(agon_http INTERFACE)
target_include_directories(agon_http SYSTEM INTERFACE ${AGON_HTTPLIB_INCLUDE})
target_compile_definitions(agon_http INTERFACE CPPHTTPLIB_OPENSSL_SUPPORT)
target_link_libraries(agon_http INTERFACE OpenSSL::SSL)

# oneDNN's thread count is set through its OpenMP runtime.
find_library(AGON_OPENMP_LIBRARY omp REQUIRED)
