agon_library(agon_coevolution_plan PCH agon_proto_pch
  SOURCES assessment.cc block_stages.cc bundle.cc campaign.cc deviation_stages.cc
    episode_records.cc generation.cc method.cc plan.cc red_queen.cc series.cc settings.cc stages.cc
    statistics.cc tables.cc validation.cc
  PUBLIC agon_nashconv agon_play agon_solvers)
agon_add_report_script(agon_coevolution_plan)

agon_library(agon_coevolution_artifacts PCH agon_proto_pch
  SOURCES artifacts.cc
  PUBLIC agon_coevolution_plan agon_evolution)

agon_library(agon_coevolution_worker PCH agon_proto_pch
  SOURCES candidate.cc series_play.cc worker_tasks.cc
  PUBLIC agon_coevolution_artifacts)

agon_library(agon_coevolution_learner PCH agon_proto_pch
  SOURCES learner_tasks.cc starting_points.cc
  PUBLIC agon_coevolution_artifacts)

target_link_libraries(agon_methods PUBLIC agon_coevolution_plan)
target_link_libraries(agon_worker_tasks PUBLIC agon_coevolution_worker)
target_link_libraries(agon_learner_tasks PUBLIC agon_coevolution_learner)
