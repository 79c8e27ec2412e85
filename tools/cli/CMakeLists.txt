agon_program(agon PCH agon_grpc_pch
  SOURCES admin_commands.cc bundle_command.cc cluster_commands.cc completion_command.cc
    connection.cc doctor_command.cc engine.cc export_command.cc file_formats.cc gtp_command.cc
    launch.cc local_cluster.cc local_devices.cc main.cc match_command.cc model_commands.cc
    model_source.cc
    nashconv_command.cc output.cc plugin_commands.cc position_lines.cc presets.cc progress.cc
    record_commands.cc report_command.cc results_command.cc rules_command.cc run_lock.cc
    status_commands.cc submission.cc training_commands.cc verify.cc
  PRIVATE absl::log_initialize agon_local_store agon_methods agon_plugins agon_remote_store
    agon_report)
