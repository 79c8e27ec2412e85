agon_library(agon_test_programs SOURCES support/programs.cc PUBLIC agon_base)
target_include_directories(agon_test_programs PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(agon_test_programs PUBLIC
  AGON_SOURCE_DIR="${PROJECT_SOURCE_DIR}" AGON_PROGRAM_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

agon_program(agon-benchmarks PCH agon_grpc_pch
  SOURCES benchmarks/inference_benchmark.cc benchmarks/main.cc benchmarks/preset.cc
    benchmarks/store_benchmark.cc
  PRIVATE agon_learner_tasks agon_methods agon_remote_store agon_test_programs agon_worker_tasks)
add_dependencies(agon-benchmarks agon_programs)
