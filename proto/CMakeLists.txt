# Generates `kind` (pb or grpc.pb) code for each named file of agon/v1, and lists the sources.
function(agon_generate sources kind)
  file(GLOB protos ${CMAKE_CURRENT_SOURCE_DIR}/agon/v1/*.proto)
  if(kind STREQUAL "pb")
    set(generator --cpp_out=.)
  else()
    set(generator --grpc_out=. --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
  endif()
  foreach(name IN LISTS ARGN)
    set(stem ${CMAKE_CURRENT_BINARY_DIR}/agon/v1/${name}.${kind})
    add_custom_command(OUTPUT ${stem}.cc ${stem}.h DEPENDS ${protos}
      COMMAND protobuf::protoc ${generator} -I${CMAKE_CURRENT_SOURCE_DIR} agon/v1/${name}.proto)
    list(APPEND generated ${stem}.cc)
  endforeach()
  set(${sources} ${generated} PARENT_SCOPE)
endfunction()

# A new file is found when the build is next configured, which a change to config.proto brings about.
file(GLOB names RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/agon/v1 agon/v1/*.proto)
list(TRANSFORM names REPLACE "[.]proto$" "")
agon_generate(messages pb ${names})
agon_generate(services grpc.pb coordinator replay_store)
add_custom_target(agon_generated DEPENDS ${messages} ${services})

# Generated files repeat their private names, and so cannot be compiled in batches.
agon_library(agon_proto SOURCES ${messages} PUBLIC agon_base protobuf::libprotobuf)
target_precompile_headers(agon_proto PRIVATE <google/protobuf/descriptor.pb.h>
  <google/protobuf/generated_message_tctable_impl.h> <google/protobuf/wire_format.h>)
target_include_directories(agon_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(agon_proto agon_generated)

set(common_headers <filesystem> <functional> <map> <thread> <absl/status/statusor.h>
  <absl/strings/str_format.h> <absl/strings/str_join.h> <absl/strings/str_split.h>
  <agon/v1/coordinator.pb.h> <agon/v1/replay_store.pb.h> <nlohmann/json.hpp> <spdlog/spdlog.h>)
set(AGON_COMMON_HEADERS ${common_headers} PARENT_SCOPE)
agon_pch(agon_proto_pch HEADERS ${common_headers} PRIVATE agon_proto)
agon_pch(agon_grpc_pch HEADERS ${common_headers} <grpcpp/grpcpp.h> PRIVATE agon_proto gRPC::grpc++)

agon_library(agon_grpc SOURCES ${services} PUBLIC agon_proto gRPC::grpc++ PCH agon_grpc_pch)
