# Each library may use only those above it in this file.

# The libraries down to agon_inference also go into shared libraries.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# All that a plug-in links.
agon_library(agon_sdk SOURCES sdk/game.cc sdk/rng.cc)
target_include_directories(agon_sdk PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(agon_sdk PUBLIC cxx_std_20)
if(AGON_SANITIZE)
  target_link_options(agon_sdk INTERFACE -fsanitize=${AGON_SANITIZE})
endif()
set_target_properties(agon_sdk PROPERTIES EXPORT_NAME plugin)
add_library(Agon::plugin ALIAS agon_sdk)

agon_library(agon_base
  SOURCES base/child_process.cc base/command_line.cc base/distributions.cc base/files.cc
    base/host.cc base/memory_limit.cc base/random.cc base/retry.cc base/sha256.cc base/stop.cc
    base/text.cc base/watchdog.cc
  PUBLIC absl::absl_check absl::cleanup absl::crc32c absl::status absl::statusor absl::str_format
    absl::strings absl::time agon_sdk nlohmann_json::nlohmann_json spdlog::spdlog
  PRIVATE CLI11::CLI11 OpenSSL::Crypto)
target_include_directories(agon_base PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(agon_base SYSTEM PRIVATE ${AGON_BOOST_INCLUDE} ${AGON_RAPIDJSON_INCLUDE})
set_source_files_properties(base/host.cc
  PROPERTIES COMPILE_DEFINITIONS AGON_VERSION="${PROJECT_VERSION}")

agon_library(agon_temporal_logic
  SOURCES temporal_logic/formula.cc temporal_logic/implication.cc temporal_logic/monitor.cc
    temporal_logic/objective.cc temporal_logic/progression.cc temporal_logic/scanner.cc
  PUBLIC agon_base)

agon_library(agon_worlds
  SOURCES worlds/backward_induction.cc worlds/chemistry.cc worlds/coins.cc worlds/conformance.cc
    worlds/gift_refinements.cc worlds/grid.cc worlds/harvest.cc worlds/markov_model.cc
    worlds/matrix_game.cc worlds/observability.cc worlds/predator_prey/arena.cc
    worlds/predator_prey/senses.cc worlds/pursuit.cc worlds/registry.cc worlds/temporal_game.cc
    worlds/territory.cc
  PUBLIC absl::function_ref agon_temporal_logic
  PRIVATE absl::flat_hash_map)
# With these checks on, GCC cannot compile Abseil's hash maps.
set_source_files_properties(search/evaluation_queue.cc worlds/markov_model.cc
  PROPERTIES COMPILE_OPTIONS -fno-sanitize=null,nonnull-attribute,returns-nonnull-attribute)

agon_library(agon_board_games
  SOURCES board_games/breakthrough.cc board_games/conformance.cc board_games/connect_four.cc
    board_games/go.cc board_games/move_list.cc board_games/moves.cc board_games/othello.cc
    board_games/registry.cc board_games/rule_options.cc board_games/sgf.cc
    board_games/square_symmetries.cc board_games/tic_tac_toe.cc
  PUBLIC agon_base)

agon_library(agon_plugins SOURCES plugins/flags.cc plugins/loader.cc plugins/watched.cc
  PUBLIC agon_board_games agon_worlds
  PRIVATE ${CMAKE_DL_LIBS})

agon_library(agon_search
  SOURCES search/batched_play.cc search/evaluation_queue.cc search/evaluator.cc
    search/gumbel.cc search/match.cc search/match_statistics.cc search/policy_values.cc
    search/rollout_evaluator.cc search/search.cc
  PUBLIC agon_board_games
  PRIVATE absl::flat_hash_map)

agon_library(agon_inference
  SOURCES inference/arena_play.cc inference/brain.cc inference/brain_file.cc
    inference/calibration.cc inference/checkpoint.cc inference/cpu_network.cc inference/dense.cc
    inference/folding.cc inference/model_file.cc inference/network.cc inference/players.cc
    inference/positions.cc inference/profile.cc inference/safetensors.cc inference/simd.cc
    inference/small_network.cc
  PUBLIC agon_search agon_worlds
  PRIVATE DNNL::dnnl gomp)  # oneDNN's thread count is set through its OpenMP runtime.

# For other programs. It shows them <agon/trained_player.h>, and nothing else.
add_library(agon_player SHARED player/trained_player.cc)
target_link_libraries(agon_player PUBLIC agon_sdk PRIVATE agon_inference agon_plugins)
target_link_options(agon_player PRIVATE LINKER:--as-needed LINKER:--no-undefined
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/player/exports.map)
set_target_properties(agon_player PROPERTIES EXPORT_NAME player)
add_library(Agon::player ALIAS agon_player)
unset(CMAKE_POSITION_INDEPENDENT_CODE)

# Learning that needs no LibTorch.
agon_library(agon_plain_training
  SOURCES training/evolution/brain_trainer.cc training/evolution/imitation.cc
    training/evolution/lifetime_ppo.cc training/evolution/sep_cma.cc training/ppo_math.cc
  PUBLIC agon_inference)

# These let loops be vectorised, with fused multiply-adds where a function's target has them.
set(AGON_VECTOR_OPTIONS -O3 -fno-trapping-math -fno-math-errno -ffp-contract=fast)
set_source_files_properties(inference/brain.cc inference/dense.cc inference/small_network.cc
  training/evolution/brain_trainer.cc worlds/predator_prey/senses.cc
  PROPERTIES COMPILE_OPTIONS "${AGON_VECTOR_OPTIONS}")

agon_library(agon_devices
  SOURCES devices/device_names.cc devices/gpu_claim.cc devices/gpu_survey.cc
    devices/nvidia_driver.cc
  PUBLIC agon_base
  PRIVATE ${CMAKE_DL_LIBS})

agon_library(agon_training
  SOURCES training/adamw.cc training/device.cc training/device_stream.cc training/device_trial.cc
    training/feature_rows.cc training/flat_parameters.cc training/muon.cc
    training/network_trainer.cc training/ppo_learner.cc training/q_learner.cc
    training/sparse_rows.cc training/torch_network.cc training/torch_tensors.cc
  PUBLIC agon_plain_training
  PRIVATE ${CMAKE_DL_LIBS} torch)
agon_compile_in_batches(agon_training)

# All that links LibTorch's CUDA half. It is loaded only for a GPU, so that the programs also start
# with a PyTorch that has none. CUDA's runtime is whichever that PyTorch brings.
add_library(agon_cuda MODULE training/cuda_stream.cc)
target_include_directories(agon_cuda PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(agon_cuda PRIVATE torch_cuda)
set_target_properties(agon_cuda PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_dependencies(agon_training agon_cuda)

agon_library(agon_config PCH agon_proto_pch
  SOURCES config/config_builder.cc config/render.cc config/schema.cc config/yaml_tree.cc
  PUBLIC agon_proto
  PRIVATE yaml-cpp::yaml-cpp)

agon_library(agon_rpc PCH agon_grpc_pch
  SOURCES rpc/client.cc rpc/credentials.cc rpc/gate.cc rpc/loopback_listener.cc rpc/server.cc
  PUBLIC agon_grpc
  PRIVATE gRPC::grpc++_reflection OpenSSL::Crypto)

agon_library(agon_store PCH agon_proto_pch SOURCES store/store.cc PUBLIC agon_proto)

agon_library(agon_local_store PCH agon_proto_pch
  SOURCES store/artifact_folder.cc store/database.cc store/game_table.cc store/local_store.cc
    store/open_runs.cc store/pinned_folder.cc store/run_directory.cc store/run_salvage.cc
    store/run_snapshot.cc store/run_store.cc store/run_upkeep.cc store/scratch_folder.cc
    store/view_table.cc store/witness.cc
  PUBLIC agon_store
  PRIVATE RocksDB::rocksdb-shared)

agon_library(agon_remote_store PCH agon_grpc_pch
  SOURCES store/remote_store.cc store/store_service.cc
  PUBLIC agon_rpc agon_store)

agon_library(agon_schedule PCH agon_proto_pch
  SOURCES schedule/agent_health.cc schedule/artifact_cache.cc schedule/lease_table.cc
    schedule/method.cc
    schedule/run_admin.cc schedule/run_status.cc schedule/task_handler.cc schedule/task_matching.cc
  PUBLIC agon_config agon_devices agon_store)

add_subdirectory(report)

agon_library(agon_agent PCH agon_grpc_pch
  SOURCES schedule/agent.cc
  PUBLIC agon_remote_store agon_schedule)

# Each method's folder adds itself to these three.
agon_library(agon_methods PCH agon_proto_pch SOURCES methods/methods.cc PUBLIC agon_schedule)
agon_library(agon_worker_tasks PCH agon_proto_pch
  SOURCES methods/worker_tasks.cc PUBLIC agon_schedule)
agon_library(agon_learner_tasks PCH agon_proto_pch
  SOURCES methods/learner_tasks.cc PUBLIC agon_schedule)
add_subdirectory(methods/nashconv)
add_subdirectory(methods/alphazero)
add_subdirectory(methods/coevolution)
add_subdirectory(methods/temporal)
