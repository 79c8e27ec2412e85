agon_library(agon_daemon PCH agon_grpc_pch
  SOURCES common/agent_daemon.cc common/daemon.cc
  PUBLIC agon_agent)
target_include_directories(agon_daemon PUBLIC ${PROJECT_SOURCE_DIR})

agon_library(agon_coordinator PCH agon_grpc_pch
  SOURCES coordinator/coordinator_service.cc coordinator/dispatcher.cc coordinator/reconciler.cc
    coordinator/run_driver.cc coordinator/stage_commits.cc
  PUBLIC agon_rpc agon_schedule)
target_include_directories(agon_coordinator PUBLIC ${PROJECT_SOURCE_DIR})

agon_program(agon-coordinator PCH agon_grpc_pch SOURCES coordinator/main.cc
  PRIVATE agon_coordinator agon_daemon agon_methods)
agon_program(agon-replay-store PCH agon_grpc_pch SOURCES replay_store/main.cc
  PRIVATE agon_daemon agon_local_store)
agon_program(agon-self-play-worker PCH agon_grpc_pch SOURCES self_play_worker/main.cc
  PRIVATE agon_daemon agon_methods agon_worker_tasks)
agon_program(agon-learner PCH agon_grpc_pch SOURCES learner/main.cc
  PRIVATE agon_daemon agon_learner_tasks agon_methods)
