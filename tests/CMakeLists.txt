find_package(GTest CONFIG REQUIRED)
include(GoogleTest)
find_program(AGON_OPENSSL openssl REQUIRED)

# How many times as long as usual a test may wait or run, before it counts as hung.
set(patience 1)
if(AGON_SANITIZE)
  set(patience 8)
endif()
math(EXPR test_timeout "900 * ${patience}")
set_source_files_properties(support/programs.cc
  PROPERTIES COMPILE_DEFINITIONS AGON_PATIENCE=${patience})

agon_library(agon_test_programs SOURCES support/programs.cc PUBLIC agon_base)
target_include_directories(agon_test_programs PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(agon_test_programs PUBLIC
  AGON_SOURCE_DIR="${PROJECT_SOURCE_DIR}" AGON_PROGRAM_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
  AGON_OPENSSL="${AGON_OPENSSL}")

agon_program(agon-benchmarks PCH agon_grpc_pch
  SOURCES benchmarks/cluster_benchmark.cc benchmarks/coevolution_benchmark.cc
    benchmarks/device_benchmark.cc benchmarks/inference_benchmark.cc benchmarks/main.cc
    benchmarks/preset.cc benchmarks/store_benchmark.cc benchmarks/temporal_benchmark.cc
  PRIVATE agon_agent agon_learner_tasks agon_methods agon_report agon_test_programs agon_worker_tasks)
add_dependencies(agon-benchmarks agon_programs)

add_subdirectory(simulation)

# Tests spend their time in the libraries, and compile much faster without optimisation.
add_compile_options(-O0)
agon_pch(agon_test_pch HEADERS ${AGON_COMMON_HEADERS} <gmock/gmock.h> <grpcpp/grpcpp.h>
  PRIVATE agon_proto gRPC::grpc++ GTest::gmock_main)

add_custom_target(agon_tests DEPENDS agon-benchmarks agon-simulate)

function(agon_discover name)
  add_dependencies(agon_tests ${name})
  set(options DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT ${test_timeout})
  gtest_discover_tests(${name} TEST_FILTER "*OnAGpu*" ${options})
  # The others expect `device: auto` to give the CPU, and its reproducible bytes.
  gtest_discover_tests(${name} TEST_FILTER "-*OnAGpu*" ${options} ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)
endfunction()

function(agon_test name)
  agon_program(${name} PCH agon_test_pch ${ARGN} agon_test_programs GTest::gmock_main)
  add_dependencies(${name} agon_programs)
  agon_discover(${name})
endfunction()

agon_test(agon-unit-tests
  SOURCES libs/base/base_test.cc libs/games/capture_games_test.cc libs/games/chance_conformance_test.cc
    libs/games/conformance_test.cc libs/games/encoding_test.cc
    libs/games/rules_test.cc libs/config/config_test.cc libs/devices/devices_test.cc
    libs/math/dense_test.cc libs/methods/coevolution/brain_test.cc libs/nn/graph_test.cc
    libs/nn/format_1_test.cc libs/nn/small_network_test.cc libs/search/evaluation_cache_test.cc
    extending/method_test.cc
    libs/nn/checkpoint_test.cc libs/nn/cpu_network_test.cc
    libs/methods/temporal/profile_test.cc libs/methods/alphazero/games_test.cc
    libs/methods/alphazero/plan_test.cc libs/methods/coevolution/bundle_test.cc
    libs/methods/coevolution/candidate_test.cc libs/methods/coevolution/metrics_test.cc
    libs/methods/coevolution/plan_test.cc libs/methods/nashconv/retry_plan_test.cc
    libs/methods/temporal/setup_test.cc libs/report/row_sample_test.cc libs/rpc/peer_test.cc
    libs/store/artifact_cache_test.cc libs/schedule/lease_table_test.cc
    libs/search/gumbel_test.cc libs/math/match_statistics_test.cc libs/search/search_test.cc
    libs/search/chance_and_players_test.cc libs/games/gambit_test.cc
    libs/games/sgf_and_places_test.cc libs/math/ratings_test.cc libs/play/engine_test.cc
    libs/methods/derived_defaults_test.cc libs/methods/coevolution/verdict_test.cc
    libs/solvers/mixture_test.cc libs/search/evaluation_pool_test.cc libs/store/early_results_test.cc
    libs/solvers/brute_force_test.cc libs/solvers/hidden_world_test.cc
    libs/solvers/policy_file_test.cc libs/solvers/reference_values_test.cc
    libs/store/recovery_test.cc libs/store/snapshot_test.cc libs/store/store_test.cc
    libs/store/displacement_test.cc libs/store/salvage_test.cc
    libs/temporal_logic/monitor_test.cc libs/methods/coevolution/evolution_test.cc
    libs/solvers/exact_test.cc libs/games/worlds/predator_prey_test.cc libs/games/worlds/rules_test.cc
    libs/games/worlds/conformance_test.cc services/coordinator_test.cc support/test_cluster.cc
  PRIVATE agon_agent agon_alphazero_play agon_coevolution_learner agon_coevolution_worker
    agon_coordinator agon_local_store agon_methods agon_report DNNL::dnnl)
add_test(NAME CpuNetwork.OnAnotherThreadWithAvx
  COMMAND agon-unit-tests --gtest_filter=CpuNetwork.GivesTheSameOnAnotherThread*)
set_tests_properties(CpuNetwork.OnAnotherThreadWithAvx PROPERTIES ENVIRONMENT ONEDNN_MAX_CPU_ISA=AVX)

# Apart, since loading LibTorch would slow every other test's start.
agon_test(agon-training-tests
  SOURCES libs/methods/alphazero/training_test.cc libs/methods/coevolution/training_test.cc
    libs/methods/temporal/training_test.cc libs/learn/network_trainer_test.cc
    libs/learn/small_learners_test.cc libs/learn/small_trainer_test.cc libs/learn/tower_test.cc
    libs/methods/temporal/legal_actions_test.cc extending/architecture_test.cc support/test_cluster.cc
    libs/methods/alphazero/replay_window_test.cc
  PRIVATE agon_agent agon_coordinator agon_learner_tasks agon_local_store agon_methods
    agon_report agon_worker_tasks)

agon_test(agon-simulation-tests SOURCES simulation/simulation_test.cc PRIVATE agon_simulation agon_local_store)

# The GPU check takes these two to another machine.
agon_prepare_for_installing(agon-benchmarks agon-training-tests)
add_custom_target(agon_gpu_check DEPENDS agon-benchmarks agon-training-tests)
set(in_gpu_check COMPONENT gpu_check EXCLUDE_FROM_ALL)
install(TARGETS agon-benchmarks agon-training-tests DESTINATION bin ${in_gpu_check})
install(IMPORTED_RUNTIME_ARTIFACTS GTest::gmock GTest::gmock_main GTest::gtest
  DESTINATION lib ${in_gpu_check})
agon_finish_installing(bin/agon-benchmarks ${in_gpu_check})
agon_finish_installing(bin/agon-training-tests ${in_gpu_check})

# This calls LibTorch itself, and so cannot share the precompiled header.
agon_program(agon-meta-device-tests
  SOURCES libs/learn/meta_device_test.cc
  PRIVATE agon_learn GTest::gmock_main torch)
agon_discover(agon-meta-device-tests)

agon_test(agon-e2e-tests
  SOURCES deploy/compose_test.cc deploy/kubernetes_test.cc e2e/access_test.cc e2e/cli_fixture.cc
    e2e/cluster_test.cc e2e/coevolution_test.cc e2e/export_test.cc e2e/full_disk_test.cc
    e2e/go_test.cc e2e/kill_test.cc e2e/lifecycle_test.cc e2e/manual_test.cc e2e/models_test.cc
    e2e/monitoring_test.cc e2e/nashconv_test.cc e2e/plugin_test.cc e2e/report_test.cc
    e2e/stored_runs_test.cc e2e/toolchain_test.cc e2e/device_test.cc e2e/package_test.cc
    e2e/figures_test.cc e2e/isolation_test.cc e2e/run_safety_test.cc e2e/dice_and_players_test.cc
    e2e/any_match_test.cc e2e/equilibrium_test.cc e2e/engines_test.cc e2e/browser_game_test.cc
    e2e/sweep_test.cc
  PRIVATE agon_devices agon_nn agon_rpc)
add_library(agon_fake_driver SHARED support/fake_nvidia_driver.cc)
set_target_properties(agon_fake_driver PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fake-driver)
add_dependencies(agon-e2e-tests agon_fake_driver)
set_property(SOURCE e2e/device_test.cc e2e/package_test.cc PROPERTY COMPILE_DEFINITIONS
  AGON_FAKE_DRIVER_DIR="${PROJECT_BINARY_DIR}/fake-driver" AGON_READELF="${CMAKE_READELF}"
  AGON_TORCH_VERSION="${AGON_TORCH_VERSION}")
set_source_files_properties(e2e/plugin_test.cc
  PROPERTIES COMPILE_DEFINITIONS AGON_CMAKE="${CMAKE_COMMAND}")
set_source_files_properties(e2e/toolchain_test.cc
  PROPERTIES COMPILE_DEFINITIONS AGON_NM="${CMAKE_NM}")

# Each plug-in has a folder of its own. The examples are built here too, for warnings and clang-tidy.
include(../cmake/plugin.cmake)
function(agon_test_plugin name source)
  agon_add_plugin(${name} ${source})
  set_target_properties(${name}_plugin
    PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/plugins/${name})
  add_dependencies(agon-e2e-tests ${name}_plugin)
endfunction()
agon_test_plugin(faulty plugins/faulty.cc)
agon_test_plugin(future plugins/future.cc)
agon_test_plugin(namesake plugins/namesake.cc)
agon_test_plugin(secret plugins/secret.cc)
agon_test_plugin(kalah ../examples/kalah/kalah.cc)
agon_test_plugin(greed ../examples/dice/greed.cc)
agon_test_plugin(board_template ../examples/templates/board/my_game.cc)
agon_test_plugin(hidden_template ../examples/templates/hidden/my_game.cc)
agon_test_plugin(world_template ../examples/templates/world/my_game.cc)
agon_program(best_move SOURCES ../examples/player/best_move.cc PRIVATE Agon::player)
add_dependencies(agon-e2e-tests best_move)

# The tests are built with none of these options, so each is at least configured.
foreach(option AGON_SANITIZE=address,undefined AGON_SANITIZE=thread AGON_BUILD_TESTS=OFF
    AGON_UNITY_BUILD=OFF)
  string(MAKE_C_IDENTIFIER ${option} name)
  add_test(NAME Build.ConfiguresWith/${name}
    COMMAND ${CMAKE_COMMAND} --fresh -S ${PROJECT_SOURCE_DIR} -B configured/${name}
      -G ${CMAKE_GENERATOR} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
      "-DCMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH}" -DAGON_TORCH_DIR=${AGON_TORCH_DIR} -D${option})
endforeach()
