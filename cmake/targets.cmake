add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
# The libraries also go into shared ones. Programs get the same flags, since they share precompiled
# headers with them.
add_compile_options(-fPIC -fno-semantic-interposition)

if(AGON_SANITIZE)
  # Abseil and Protocol Buffers change their layouts when they see a sanitizer's macro, and would
  # then disagree with the prebuilt libraries.
  add_compile_options(-fsanitize=${AGON_SANITIZE} -fno-sanitize-recover=all -Og -g1
    -U__SANITIZE_ADDRESS__ -U__SANITIZE_THREAD__ "-D__has_feature(x)=0" -w)
  add_link_options(-fsanitize=${AGON_SANITIZE})
endif()

# A file that uses Protocol Buffers, JSON or LibTorch spends most of its time on their templates,
# which a batch instantiates once. Even private names must then be unique within the target.
function(agon_compile_in_batches name)
  if(AGON_UNITY_BUILD)
    # With relative paths, ccache serves a clone in another folder too.
    set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_RELOCATABLE ON)
    # In a batch, GCC takes each source for a header.
    target_compile_options(${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
endfunction()

function(agon_reuse_pch name pch)
  target_precompile_headers(${name} REUSE_FROM ${pch})
  agon_compile_in_batches(${name})
endfunction()

# agon_library(NAME SOURCES ... [PUBLIC ...] [PRIVATE ...] [PCH target])
# PCH names a target whose precompiled header this one reuses.
function(agon_library name)
  cmake_parse_arguments(ARG "" "PCH" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  add_library(${name} STATIC ${ARG_SOURCES})
  target_link_libraries(${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  if(ARG_PCH)
    agon_reuse_pch(${name} ${ARG_PCH})
  endif()
endfunction()

# agon_program(NAME SOURCES ... PRIVATE ... [PCH target])
function(agon_program name)
  cmake_parse_arguments(ARG "" "PCH" "SOURCES;PRIVATE" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE ${ARG_PRIVATE})
  target_link_options(${name} PRIVATE LINKER:--as-needed)
  if(ARG_PCH)
    agon_reuse_pch(${name} ${ARG_PCH})
  endif()
endfunction()

# agon_pch(NAME HEADERS ... PRIVATE ...): a precompiled header of third-party or generated code.
function(agon_pch name)
  cmake_parse_arguments(ARG "" "" "HEADERS;PRIVATE" ${ARGN})
  file(CONFIGURE OUTPUT ${name}.cc CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc)
  target_link_libraries(${name} PRIVATE ${ARG_PRIVATE})
  target_precompile_headers(${name} PRIVATE ${ARG_HEADERS})
endfunction()

# agon_add_report_script(TARGET): compiles this method folder's report.js into TARGET, as
# agon::METHOD::kReportScript in "methods/METHOD/report_script.h".
function(agon_add_report_script target)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME method)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report.js)
  file(READ report.js script)
  file(CONFIGURE OUTPUT include/methods/${method}/report_script.h @ONLY CONTENT [[
#pragma once
namespace agon::@method@ {
inline constexpr const char* kReportScript = R"agon_script(@script@)agon_script";
}  // namespace agon::@method@
]])
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
endfunction()
