cmake_minimum_required(VERSION 3.29)
project(Agon VERSION 0.1.0 LANGUAGES CXX)

option(AGON_BUILD_TESTS "Define the test and benchmark targets" ON)
set(AGON_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as thread")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(proto)
add_subdirectory(libs)
add_subdirectory(services)
add_subdirectory(tools/cli)

set(AGON_PROGRAMS agon agon-coordinator agon-replay-store agon-self-play-worker agon-learner)
add_custom_target(agon_programs DEPENDS ${AGON_PROGRAMS} agon_player)
include(cmake/package.cmake)
include(cmake/install.cmake)

if(AGON_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
