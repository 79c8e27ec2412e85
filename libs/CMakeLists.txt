# Each library may use only those above it in this file.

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
  SOURCES base/child_process.cc base/command_line.cc base/files.cc base/host.cc
    base/installation.cc base/memory_limit.cc base/random.cc base/reserved_port.cc base/retry.cc
    base/runtime.cc
    base/sha256.cc base/stop.cc base/text.cc base/watchdog.cc
  PUBLIC absl::absl_check absl::cleanup absl::crc32c absl::status absl::statusor absl::str_format
    absl::strings absl::time agon_sdk nlohmann_json::nlohmann_json spdlog::spdlog
  PRIVATE CLI11::CLI11 OpenSSL::Crypto)
target_include_directories(agon_base PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(agon_base SYSTEM PRIVATE ${AGON_RAPIDJSON_INCLUDE})
set_source_files_properties(base/host.cc
  PROPERTIES COMPILE_DEFINITIONS AGON_VERSION="${PROJECT_VERSION}")

agon_library(agon_math
  SOURCES math/dense.cc math/distributions.cc math/interval.cc math/match_statistics.cc
    math/ratings.cc math/simd.cc math/softmax.cc
  PUBLIC agon_base)
target_include_directories(agon_math SYSTEM PRIVATE ${AGON_BOOST_INCLUDE})

agon_library(agon_temporal_logic
  SOURCES temporal_logic/formula.cc temporal_logic/implication.cc temporal_logic/monitor.cc
    temporal_logic/objective.cc temporal_logic/progression.cc temporal_logic/scanner.cc
  PUBLIC agon_base)

agon_library(agon_games
  SOURCES games/action_places.cc games/random_play.cc games/chance.cc games/conformance.cc games/information_checker.cc games/move_list.cc
    games/moves.cc games/registry.cc games/rule_options.cc
    games/board/breakthrough.cc games/board/connect_four.cc games/board/go.cc games/board/hex.cc
    games/board/othello.cc games/board/sgf.cc games/board/square_symmetries.cc
    games/board/go_scoring.cc games/board/sgf_reader.cc games/board/tic_tac_toe.cc
    games/dice/pig.cc
    games/gambit/extensive_form.cc games/gambit/game_file.cc games/gambit/game_tree.cc
    games/gambit/scanner.cc games/gambit/strategic_form.cc
    games/hidden/goofspiel.cc games/hidden/kuhn_poker.cc games/hidden/leduc_poker.cc
    games/hidden/liars_dice.cc games/hidden/phantom.cc
    games/predator_prey/arena.cc games/predator_prey/senses.cc
    games/worlds/chemistry.cc games/worlds/coins.cc games/worlds/conformance.cc
    games/worlds/gift_refinements.cc games/worlds/grid.cc games/worlds/harvest.cc
    games/worlds/matrix_game.cc games/worlds/matrix_presets.cc games/worlds/pursuit.cc
    games/worlds/temporal_game.cc games/worlds/territory.cc
  PUBLIC absl::function_ref agon_math agon_temporal_logic)

agon_library(agon_plugins
  SOURCES plugins/engine_flags.cc plugins/flags.cc plugins/loader.cc plugins/watched.cc
    plugins/python/host.cc plugins/python/host_processes.cc plugins/python/hosted_game.cc
    plugins/python/hosted_games.cc plugins/python/hosted_world.cc
  PUBLIC agon_games
  PRIVATE ${CMAKE_DL_LIBS})
agon_compile_in_batches(agon_plugins)

agon_library(agon_search
  SOURCES search/analysis.cc search/chance_survey.cc search/evaluation_cache.cc search/evaluation_queue.cc
    search/evaluation_pool.cc
    search/gumbel.cc
    search/rollout_evaluator.cc search/search.cc search/search_memory.cc search/tree.cc
    search/values.cc
  PUBLIC agon_games
  PRIVATE absl::flat_hash_map)

agon_library(agon_solvers
  SOURCES solvers/cfr.cc solvers/decision_list.cc solvers/game_walk.cc solvers/listed_tree.cc
    solvers/matrix_game.cc solvers/mixture.cc
    solvers/policy_file.cc solvers/position_graph.cc solvers/sequence_form.cc solvers/solve.cc
    solvers/tabular_game.cc
    solvers/phantom/abrupt.cc solvers/phantom/classical.cc solvers/phantom/layout.cc
    solvers/phantom/phantom_form.cc
    solvers/worlds/backward_induction.cc solvers/worlds/belief_response.cc
    solvers/worlds/markov_model.cc solvers/worlds/mirror_descent.cc
    solvers/worlds/observability.cc solvers/worlds/world_table.cc
  PUBLIC agon_games
  PRIVATE absl::flat_hash_map absl::flat_hash_set)
target_include_directories(agon_solvers SYSTEM PRIVATE ${AGON_RAPIDJSON_INCLUDE})

# With these checks on, GCC cannot compile Abseil's hash maps.
set(for_hash_maps -fno-sanitize=null,nonnull-attribute,returns-nonnull-attribute)
set_source_files_properties(search/evaluation_queue.cc PROPERTIES COMPILE_OPTIONS ${for_hash_maps})
target_compile_options(agon_solvers PRIVATE ${for_hash_maps})

agon_library(agon_nn
  SOURCES nn/board_model.cc nn/checkpoint.cc nn/folding.cc nn/graph.cc nn/graph_text.cc
    nn/model_file.cc nn/parameters.cc nn/positions.cc nn/residual_network.cc nn/safetensors.cc
    nn/cpu/calibration.cc nn/cpu/cpu_network.cc nn/cpu/fused_backend.cc
    nn/cpu/onednn_backend.cc nn/cpu/plain_layers.cc nn/rows/avx2.cc nn/rows/avx512.cc nn/rows/kernels.cc
    nn/small/kernels.cc nn/small/small_network.cc nn/small/storage.cc
  PUBLIC agon_search
  PRIVATE DNNL::dnnl gomp)  # oneDNN's thread count is set through its OpenMP runtime.

agon_library(agon_play
  SOURCES play/batched_play.cc play/contestant.cc play/engine.cc play/game_episode.cc play/match.cc
    play/network_policy.cc play/policy.cc play/search_policy.cc play/table_model.cc
    play/table_scheduler.cc
  PUBLIC agon_nn agon_solvers)

# For other programs. It shows them <agon/trained_player.h>, and nothing else.
add_library(agon_player SHARED player/trained_player.cc)
target_link_libraries(agon_player PUBLIC agon_sdk PRIVATE agon_play agon_plugins)
target_link_options(agon_player PRIVATE LINKER:--as-needed LINKER:--no-undefined
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/player/exports.map)
set_target_properties(agon_player PROPERTIES EXPORT_NAME player)
add_library(Agon::player ALIAS agon_player)

agon_library(agon_gtp
  SOURCES play/gtp/board.cc play/gtp/clock.cc play/gtp/engine_process.cc play/gtp/go_commands.cc
    play/gtp/outside_engine.cc play/gtp/protocol.cc play/gtp/server.cc
  PUBLIC agon_play agon_plugins)
agon_compile_in_batches(agon_gtp)

agon_library(agon_onnx PCH agon_proto_pch SOURCES nn/onnx.cc PUBLIC agon_nn agon_proto)

# Learning that needs no LibTorch.
agon_library(agon_small_learn
  SOURCES learn/tower.cc learn/kernel_trainer.cc learn/ppo.cc learn/ppo_math.cc learn/q_learning.cc
    learn/sep_cma.cc learn/small_gradients.cc
  PUBLIC agon_play)

# These let loops be vectorised, with fused multiply-adds where a function's target has them.
set(AGON_VECTOR_OPTIONS -O3 -fno-trapping-math -fno-math-errno -ffp-contract=fast)
set_source_files_properties(games/predator_prey/senses.cc learn/kernel_trainer.cc
  learn/tower.cc learn/small_gradients.cc math/dense.cc nn/cpu/calibration.cc
  nn/cpu/fused_backend.cc nn/cpu/plain_layers.cc nn/small/kernels.cc solvers/phantom/abrupt.cc
  PROPERTIES COMPILE_OPTIONS "${AGON_VECTOR_OPTIONS}")
# Its functions that return vectors are always inlined, so their calling convention does not matter.
set_property(SOURCE learn/tower.cc APPEND PROPERTY COMPILE_OPTIONS -Wno-psabi)
# These two run only on a CPU that has been found to have their instructions.
set_source_files_properties(nn/rows/avx2.cc PROPERTIES COMPILE_OPTIONS "-O2;-mavx2;-mfma")
set(avx512 -mavx512f -mavx512vl -mavx512dq -mavx512bw -mavx512vnni -mavx512bf16 -mfma)
set_source_files_properties(nn/rows/avx512.cc PROPERTIES COMPILE_OPTIONS "-O2;${avx512}")

# Under a sanitizer, the tests would spend most of their time in these if they were not optimised.
if(AGON_SANITIZE)
  foreach(library agon_sdk agon_math agon_games agon_search agon_solvers agon_nn agon_small_learn)
    target_compile_options(${library} PRIVATE -O2)
  endforeach()
  # These only do arithmetic on their callers' buffers, and a check of every load for races makes
  # training thirty times as slow.
  set_property(SOURCE learn/small_gradients.cc math/dense.cc nn/rows/avx2.cc nn/rows/avx512.cc
    nn/small/kernels.cc APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=thread)
endif()

agon_library(agon_devices
  SOURCES devices/device_names.cc devices/gpu_claim.cc devices/gpu_survey.cc
    devices/nvidia_driver.cc
  PUBLIC agon_base
  PRIVATE ${CMAKE_DL_LIBS})

# All that includes LibTorch's headers.
agon_library(agon_learn
  SOURCES learn/adamw.cc learn/device_trial.cc learn/fused_chains.cc learn/fused_dense.cc
    learn/muon.cc learn/network_trainer.cc learn/torch_trainer.cc
    nn/torch/device.cc nn/torch/device_stream.cc nn/torch/torch_graph.cc nn/torch/torch_network.cc
    nn/torch/torch_tensors.cc nn/torch/device_pools.cc
  PUBLIC agon_small_learn
  PRIVATE ${CMAKE_DL_LIBS} gomp torch)
agon_compile_in_batches(agon_learn)
# LibTorch's parallel loops are inline, and without this run on one thread.
set_source_files_properties(learn/fused_chains.cc PROPERTIES COMPILE_OPTIONS -fopenmp)
add_library(agon_openmp_order STATIC EXCLUDE_FROM_ALL learn/openmp_order.cc)
if(AGON_SANITIZE STREQUAL thread)
  target_link_libraries(agon_learn PRIVATE agon_openmp_order)
  target_link_options(agon_learn INTERFACE LINKER:--wrap=GOMP_parallel)
endif()

# All that links LibTorch's CUDA half. It is loaded only for a GPU, so that the programs also start
# with a PyTorch that has none. CUDA's runtime is whichever that PyTorch brings.
add_library(agon_cuda MODULE nn/torch/cuda_stream.cc)
target_include_directories(agon_cuda PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(agon_cuda PRIVATE torch_cuda)
set_target_properties(agon_cuda PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_dependencies(agon_learn agon_cuda)

agon_library(agon_config PCH agon_proto_pch
  SOURCES config/config_builder.cc config/render.cc config/schema.cc config/yaml_tree.cc
  PUBLIC agon_proto
  PRIVATE yaml-cpp::yaml-cpp)

agon_library(agon_rpc PCH agon_grpc_pch
  SOURCES rpc/client.cc rpc/credentials.cc rpc/gate.cc rpc/loopback_listener.cc rpc/server.cc
  PUBLIC agon_grpc
  PRIVATE gRPC::grpc++_reflection OpenSSL::Crypto)

agon_library(agon_store PCH agon_proto_pch SOURCES store/artifact_cache.cc store/store.cc PUBLIC agon_proto)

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
  SOURCES schedule/agent_health.cc schedule/lease_table.cc
    schedule/method.cc
    schedule/run_admin.cc schedule/run_status.cc schedule/task_handler.cc schedule/task_matching.cc
  PUBLIC agon_config agon_devices agon_store)

add_subdirectory(report)

agon_library(agon_agent PCH agon_grpc_pch
  SOURCES schedule/agent.cc schedule/agent_links.cc
  PUBLIC agon_remote_store agon_schedule)

# Each method's folder adds itself to these three.
agon_library(agon_methods PCH agon_proto_pch SOURCES methods/methods.cc PUBLIC agon_schedule)
agon_library(agon_worker_tasks PCH agon_proto_pch
  SOURCES methods/worker_tasks.cc PUBLIC agon_schedule)
agon_library(agon_learner_tasks PCH agon_proto_pch
  SOURCES methods/learner_tasks.cc PUBLIC agon_schedule)
agon_library(agon_game_records PCH agon_proto_pch
  SOURCES methods/game_records.cc methods/world_episode.cc methods/world_records.cc PUBLIC agon_play agon_proto)
add_subdirectory(methods/nashconv)

# The one list of methods is the choice of sections in config.proto.
set(config_proto ${PROJECT_SOURCE_DIR}/proto/agon/v1/config.proto)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${config_proto})
file(READ ${config_proto} config_schema)
string(REGEX MATCH "oneof method {(\n    [^\n]*)*" method_choice "${config_schema}")
string(REGEX MATCHALL "[a-z0-9_]+ = [0-9]+ " sections "${method_choice}")
list(TRANSFORM sections REPLACE " .*" "" OUTPUT_VARIABLE methods)
foreach(method IN LISTS methods)
  add_subdirectory(methods/${method})
  string(APPEND method_calls " X(${method})")
endforeach()
# Beside the other code that is made from the protos.
configure_file(methods/method_list.h.in ${PROJECT_BINARY_DIR}/proto/methods/method_list.h @ONLY)

agon_library(agon_client PCH agon_grpc_pch
  SOURCES client/connection.cc client/following.cc client/game_source.cc client/launcher.cc
    client/local_cluster.cc client/local_devices.cc client/message_json.cc client/model_source.cc
    client/named_match.cc client/nashconv_run.cc client/policy_tables.cc client/presets.cc
    client/run_copy.cc client/run_games.cc client/run_lock.cc client/run_queries.cc
    client/run_summary.cc client/submission.cc client/sweep.cc client/training.cc client/verify.cc
  PUBLIC agon_gtp agon_local_store agon_methods agon_remote_store)
