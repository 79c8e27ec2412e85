# What other projects build against, from an installation or from this build folder.

include(CMakePackageConfigHelpers)
set(package_folder ${PROJECT_BINARY_DIR}/lib/cmake/Agon)
write_basic_package_version_file(${package_folder}/AgonConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
foreach(file AgonConfig.cmake plugin.cmake)
  configure_file(cmake/${file} ${package_folder}/${file} COPYONLY)
endforeach()
export(TARGETS agon_sdk agon_player NAMESPACE Agon:: FILE ${package_folder}/AgonTargets.cmake)

install(TARGETS agon_sdk agon_player EXPORT AgonTargets RUNTIME_DEPENDENCY_SET agon_libraries
  ARCHIVE DESTINATION lib LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(EXPORT AgonTargets NAMESPACE Agon:: DESTINATION lib/cmake/Agon)
install(FILES cmake/AgonConfig.cmake cmake/plugin.cmake ${package_folder}/AgonConfigVersion.cmake
  DESTINATION lib/cmake/Agon)
install(DIRECTORY include/agon DESTINATION include)

install(DIRECTORY configs examples proto DESTINATION share/agon
  PATTERN build EXCLUDE PATTERN __pycache__ EXCLUDE REGEX "/proto/CMakeLists.txt$" EXCLUDE)
install(FILES environment.yml DESTINATION share/agon)
install(PROGRAMS tools/build-project DESTINATION share/agon/tools)
install(FILES tools/lib/toolchain.sh DESTINATION share/agon/tools/lib)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/agon)
foreach(folder configs examples tools)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/share/agon/${folder} SYMBOLIC)
endforeach()
