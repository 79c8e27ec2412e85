agon_library(agon_temporal_plan PCH agon_proto_pch
  SOURCES defaults.cc measurement_stages.cc method.cc plan.cc profile.cc satisfaction.cc
    schedules.cc setup.cc strategies.cc trained_model.cc training_stages.cc
  PUBLIC agon_game_records agon_nashconv)
agon_add_report_script(agon_temporal_plan)

agon_library(agon_temporal_training PCH agon_proto_pch
  SOURCES agent_trainers.cc exact_trainer.cc rollouts.cc training.cc
  PUBLIC agon_temporal_plan agon_learn)

agon_library(agon_temporal_worker PCH agon_proto_pch
  SOURCES evaluation.cc worker_tasks.cc
  PUBLIC agon_temporal_training)

agon_library(agon_temporal_learner PCH agon_proto_pch
  SOURCES learner_tasks.cc
  PUBLIC agon_temporal_training)

target_link_libraries(agon_methods PUBLIC agon_temporal_plan)
target_link_libraries(agon_worker_tasks PUBLIC agon_temporal_worker)
target_link_libraries(agon_learner_tasks PUBLIC agon_temporal_learner)
