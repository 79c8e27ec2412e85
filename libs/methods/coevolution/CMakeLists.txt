agon_library(agon_coevolution_plan PCH agon_proto_pch
  SOURCES arena_episode.cc arena_game.cc arm.cc assessment.cc block_stages.cc brain.cc brain_file.cc
    bundle.cc campaign.cc control_stages.cc cross_seed.cc defaults.cc deviation_stages.cc elite.cc
    episode_records.cc generation.cc hall.cc method.cc mixture.cc plan.cc red_queen.cc
    review_stages.cc series.cc settings.cc sided_game.cc stages.cc steady_config.cc tables.cc
    trained_model.cc validation.cc verdict.cc
  PUBLIC agon_game_records agon_nashconv agon_play agon_solvers)
agon_add_report_script(agon_coevolution_plan)

agon_library(agon_coevolution_artifacts PCH agon_proto_pch
  SOURCES artifacts.cc
  PUBLIC agon_coevolution_plan agon_small_learn)

agon_library(agon_coevolution_worker PCH agon_proto_pch
  SOURCES candidate.cc lifetime_ppo.cc series_play.cc worker_tasks.cc
  PUBLIC agon_coevolution_artifacts)

agon_library(agon_coevolution_learner PCH agon_proto_pch
  SOURCES imitation.cc learner_tasks.cc starting_points.cc
  PUBLIC agon_coevolution_artifacts)

target_link_libraries(agon_methods PUBLIC agon_coevolution_plan)
target_link_libraries(agon_worker_tasks PUBLIC agon_coevolution_worker)
target_link_libraries(agon_learner_tasks PUBLIC agon_coevolution_learner)
