agon_program(agon PCH agon_grpc_pch
  SOURCES admin_commands.cc bundle_command.cc cluster_commands.cc completion_command.cc
    doctor_command.cc engine.cc export_command.cc file_formats.cc gtp_command.cc launch.cc main.cc
    match_command.cc model_commands.cc nashconv_command.cc output.cc plugin_commands.cc
    position_lines.cc progress.cc record_commands.cc report_command.cc results_command.cc
    rules_command.cc status_commands.cc table_commands.cc terminal_game.cc training_commands.cc
  PRIVATE absl::log_initialize agon_client agon_plugins agon_report)
