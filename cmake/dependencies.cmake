# Left to the packages, the flag appears only when CMake runs again, and everything is then rebuilt.
set(THREADS_PREFER_PTHREAD_FLAG ON)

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
include(cmake/libtorch.cmake)

# Boost.Math and RapidJSON are all in their headers.
find_path(AGON_BOOST_INCLUDE boost/math/distributions.hpp REQUIRED)
find_path(AGON_RAPIDJSON_INCLUDE rapidjson/encodedstream.h REQUIRED)

find_path(AGON_HTTPLIB_INCLUDE httplib.h REQUIRED)
add_library(agon_http INTERFACE)
target_include_directories(agon_http SYSTEM INTERFACE ${AGON_HTTPLIB_INCLUDE})
target_compile_definitions(agon_http INTERFACE CPPHTTPLIB_OPENSSL_SUPPORT)
target_link_libraries(agon_http INTERFACE OpenSSL::SSL)
