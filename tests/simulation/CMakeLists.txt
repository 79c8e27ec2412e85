# It names no store library, so that each program can link its own.
agon_library(agon_simulation PCH agon_grpc_pch
  SOURCES cluster.cc disk.cc faults.cc ledger.cc network.cc outcome.cc rocksdb_env.cc schedule.cc
    scheduler.cc store_client.cc store_server.cc
  PUBLIC agon_agent agon_coordinator agon_learner_tasks agon_methods agon_report agon_worker_tasks
    RocksDB::rocksdb-shared)
agon_library(agon_simulation_main PCH agon_grpc_pch SOURCES main.cc PUBLIC agon_simulation)

function(agon_simulator name store)
  add_executable(${name} ${ARGN} $<TARGET_OBJECTS:agon_simulation_main>)
  target_link_libraries(${name} PRIVATE agon_simulation ${store})
  target_link_options(${name} PRIVATE LINKER:--as-needed)
endfunction()

agon_simulator(agon-simulate agon_local_store)

# agon_plant(NAME FILE SOUND FAULTY): the simulator with one text in one of the store's files replaced.
# tools/simulate --planted shows that each such bug is caught.
function(agon_plant name file sound faulty)
  set(folder ${PROJECT_SOURCE_DIR}/libs)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${file})
  file(READ ${folder}/${file} original)
  string(REPLACE "${sound}" "${faulty}" changed "${original}")
  if(changed STREQUAL original)
    message(FATAL_ERROR "the bug ${name} cannot be planted: ${file} no longer has its text")
  endif()
  file(CONFIGURE OUTPUT ${name}.cc CONTENT "${changed}" @ONLY)

  add_library(agon_planted_${name} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc)
  target_link_libraries(agon_planted_${name} PRIVATE agon_store RocksDB::rocksdb-shared)
  target_precompile_headers(agon_planted_${name} REUSE_FROM agon_proto_pch)
  set_target_properties(agon_planted_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  agon_simulator(agon-simulate-${name} agon_store_by_file EXCLUDE_FROM_ALL $<TARGET_OBJECTS:agon_planted_${name}>)
  set_target_properties(agon-simulate-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/planted)
  add_dependencies(agon_planted agon-simulate-${name})
endfunction()

# The store with an object for each file, of which the linker takes only those that it lacks.
get_target_property(store_files agon_local_store SOURCES)
list(TRANSFORM store_files PREPEND ${PROJECT_SOURCE_DIR}/libs/)
add_library(agon_store_by_file STATIC EXCLUDE_FROM_ALL ${store_files})
target_link_libraries(agon_store_by_file PUBLIC agon_store PRIVATE RocksDB::rocksdb-shared)
target_precompile_headers(agon_store_by_file REUSE_FROM agon_proto_pch)
set_target_properties(agon_store_by_file PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_custom_target(agon_planted)

agon_plant(result-not-synced store/run_store.cc "AGON_RETURN_IF_ERROR(db_->Sync())" "")
agon_plant(second-result-wins store/run_store.cc "if (results.contains(task.index()))" "if (false)")
agon_plant(stage-without-compare-and-swap store/run_store.cc
  "next.revision() != trial.record.revision() + 1" "false")
agon_plant(artifact-name-not-synced store/artifact_folder.cc
  "SyncDirectory(target_.parent_path())" "absl::OkStatus()")
agon_plant(open-results-collected store/run_upkeep.cc
  "{&trial.results, &trial.early_results}" "{&trial.early_results}")
