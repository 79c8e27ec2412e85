agon_library(agon_metrics_server SOURCES common/metrics_server.cc PUBLIC agon_rpc PRIVATE agon_http)
target_include_directories(agon_metrics_server PUBLIC ${PROJECT_SOURCE_DIR})
# The HTTP library is all in one header, and slow to optimise.
target_compile_options(agon_metrics_server PRIVATE -O1)

agon_library(agon_daemon PCH agon_grpc_pch
  SOURCES common/daemon.cc common/logging.cc common/metrics.cc
  PUBLIC agon_remote_store agon_schedule
  PRIVATE absl::log_globals absl::log_initialize absl::log_sink_registry agon_metrics_server
    prometheus-cpp::core)
target_include_directories(agon_daemon PUBLIC ${PROJECT_SOURCE_DIR})

agon_library(agon_agent_daemon PCH agon_grpc_pch
  SOURCES common/agent_daemon.cc
  PUBLIC agon_agent agon_daemon agon_plugins
  PRIVATE agon_learn agon_report)

agon_library(agon_coordinator PCH agon_grpc_pch
  SOURCES coordinator/coordinator_service.cc coordinator/dispatcher.cc coordinator/reconciler.cc
    coordinator/run_driver.cc coordinator/stage_commits.cc
  PUBLIC agon_rpc agon_schedule
  PRIVATE agon_report)
target_include_directories(agon_coordinator PUBLIC ${PROJECT_SOURCE_DIR})

agon_program(agon-coordinator PCH agon_grpc_pch SOURCES coordinator/main.cc
  PRIVATE agon_coordinator agon_daemon agon_methods agon_plugins)
agon_program(agon-replay-store PCH agon_grpc_pch SOURCES replay_store/main.cc
  PRIVATE agon_daemon agon_local_store)
agon_program(agon-self-play-worker PCH agon_grpc_pch SOURCES self_play_worker/main.cc
  PRIVATE agon_agent_daemon agon_methods agon_worker_tasks)
agon_program(agon-learner PCH agon_grpc_pch SOURCES learner/main.cc
  PRIVATE agon_agent_daemon agon_learner_tasks agon_methods)
