agon_library(agon_alphazero_plan PCH agon_proto_pch
  SOURCES architecture.cc defaults.cc imported_games.cc ladder.cc method.cc plan.cc
    stage_results.cc stage_tasks.cc stalls.cc training_cost.cc training_positions.cc
  PUBLIC agon_game_records agon_gtp agon_nashconv)
agon_add_report_script(agon_alphazero_plan)

agon_library(agon_alphazero_play PCH agon_proto_pch
  SOURCES exploitation.cc games.cc
  PUBLIC agon_alphazero_plan)

agon_library(agon_alphazero_worker PCH agon_proto_pch
  SOURCES worker_tasks.cc
  PUBLIC agon_alphazero_play agon_learn)

agon_library(agon_alphazero_learner PCH agon_proto_pch
  SOURCES learner_tasks.cc replay_window.cc
  PUBLIC agon_alphazero_plan agon_learn)

target_link_libraries(agon_methods PUBLIC agon_alphazero_plan)
target_link_libraries(agon_worker_tasks PUBLIC agon_alphazero_worker)
target_link_libraries(agon_learner_tasks PUBLIC agon_alphazero_learner)
