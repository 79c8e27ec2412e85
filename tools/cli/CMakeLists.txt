agon_library(agon_private_page SOURCES private_page.cc PUBLIC agon_base PRIVATE agon_http)
target_include_directories(agon_private_page PUBLIC ${PROJECT_SOURCE_DIR})
# The HTTP library is all in one header, and slow to optimise.
target_compile_options(agon_private_page PRIVATE -O0)

agon_program(agon PCH agon_grpc_pch
  SOURCES admin_commands.cc browser_game.cc bundle_command.cc cluster_commands.cc completion_command.cc
    doctor_command.cc engine.cc export_command.cc file_formats.cc gtp_command.cc launch.cc main.cc
    match_command.cc model_commands.cc nashconv_command.cc opponent.cc output.cc plugin_commands.cc
    position_lines.cc progress.cc record_commands.cc report_command.cc results_command.cc
    rules_command.cc status_commands.cc sweep_command.cc table_commands.cc terminal_game.cc training_commands.cc
  PRIVATE absl::log_initialize agon_client agon_onnx agon_plugins agon_private_page agon_report)
