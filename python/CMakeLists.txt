# The package's native half. With nanobind's split mode, one build serves Python 3.10 and later.
find_package(Python COMPONENTS Interpreter Development.Module QUIET)
if(Python_FOUND)
  find_package(nanobind CONFIG QUIET PATHS ${AGON_SITE_PACKAGES}/nanobind/cmake NO_DEFAULT_PATH)
endif()
if(NOT nanobind_FOUND)
  message(STATUS "Without nanobind beside PyTorch, there is no target agon_python")
  return()
endif()

nanobind_add_module(agon_python BACKEND_MODULE nanobind_backend NB_SUPPRESS_WARNINGS PROTECT_STACK
  native/calls.cc native/games.cc native/module.cc native/players.cc native/policies.cc
  native/runs.cc native/worlds.cc)
agon_compile_in_batches(agon_python)
target_include_directories(agon_python PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(agon_python PRIVATE absl::log_initialize agon_client)
target_link_options(agon_python PRIVATE LINKER:--as-needed LINKER:--exclude-libs,ALL)
set_target_properties(agon_python PROPERTIES OUTPUT_NAME _core
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

agon_prepare_for_installing(agon_python)
set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS agon_python LIBRARY DESTINATION . ${in_wheel})
install(CODE [[
  file(RPATH_SET FILE "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/_core.abi3.so" NEW_RPATH "$ORIGIN/lib")]]
  ${in_wheel})
