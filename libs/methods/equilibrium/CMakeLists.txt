agon_library(agon_equilibrium_plan PCH agon_proto_pch
  SOURCES method.cc model.cc plan.cc
  PUBLIC agon_game_records agon_nashconv)
agon_add_report_script(agon_equilibrium_plan)

agon_library(agon_equilibrium_worker PCH agon_proto_pch
  SOURCES worker_tasks.cc
  PUBLIC agon_equilibrium_plan)

agon_library(agon_equilibrium_learner PCH agon_proto_pch
  SOURCES cfr_training.cc learner_tasks.cc ppo_training.cc
  PUBLIC agon_equilibrium_plan agon_learn)

target_link_libraries(agon_methods PUBLIC agon_equilibrium_plan)
target_link_libraries(agon_worker_tasks PUBLIC agon_equilibrium_worker)
target_link_libraries(agon_learner_tasks PUBLIC agon_equilibrium_learner)
