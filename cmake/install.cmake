# `cmake --install` makes a folder that runs without the toolchain. It has these components:
#
#   agon      The programs, and every library but the C library and LibTorch. A wheel holds this.
#   libtorch  LibTorch's CPU half.
#   cuda      Its CUDA half and NVIDIA's libraries, apart from the driver. Only if asked for.
#   python    The Python package's C++ half, for the wheel. python/CMakeLists.txt has its rules.

# To make room for another search path, CMake would pad the built programs' with empty entries, and
# those mean the working directory. So they are built with a long one, which is cut on installing. The
# toolchain's OpenMP runtime comes before PyTorch's copy, as it does in an installation.
function(agon_prepare_for_installing)
  set_target_properties(${ARGN} PROPERTIES BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN/../lib;$<TARGET_FILE_DIR:DNNL::dnnl>;${AGON_TORCH_DIR}/lib")
endfunction()
agon_prepare_for_installing(${AGON_PROGRAMS} agon_cuda agon_player)
install(TARGETS ${AGON_PROGRAMS} RUNTIME_DEPENDENCY_SET agon_libraries RUNTIME DESTINATION bin)
install(TARGETS agon_cuda LIBRARY DESTINATION lib)

if(POLICY CMP0207)
  install(CODE "cmake_policy(SET CMP0207 NEW)")
endif()
install(RUNTIME_DEPENDENCY_SET agon_libraries DESTINATION lib
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|util|c10|torch_cpu)\\.so")

# agon_finish_installing(PATTERN [INSTALL_OPTION]...): strips the installed files that match, and has
# them look for libraries in the installation alone. A sanitizer's build keeps its symbols, since
# reports and their suppressions go by name.
function(agon_finish_installing pattern)
  string(CONFIGURE [[
    file(GLOB installed "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/@pattern@")
    foreach(binary IN LISTS installed)
      file(RPATH_SET FILE "${binary}" NEW_RPATH "$ORIGIN/../lib:$ORIGIN/../lib/torch/lib")
      if("@AGON_SANITIZE@" STREQUAL "")
        execute_process(COMMAND "@CMAKE_STRIP@" "${binary}" COMMAND_ERROR_IS_FATAL ANY)
      endif()
    endforeach()]] code @ONLY)
  install(CODE "${code}" ${ARGN})
endfunction()
foreach(program IN LISTS AGON_PROGRAMS)
  agon_finish_installing(bin/${program})
endforeach()
agon_finish_installing(lib/libagon_*.so)

# The compiler's runtime libraries come with 20 MB of debugging information.
string(CONFIGURE [[
  set(folder "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib")
  file(GLOB runtime "${folder}/libstdc++.so.*.*" "${folder}/libgomp.so.*.*" "${folder}/libgcc_s.so.*")
  execute_process(COMMAND "@CMAKE_STRIP@" ${runtime} COMMAND_ERROR_IS_FATAL ANY)]] code @ONLY)
install(CODE "${code}")

file(CONFIGURE OUTPUT torch-version CONTENT "${AGON_TORCH_VERSION}\n")
install(FILES ${PROJECT_BINARY_DIR}/torch-version DESTINATION share/agon)

# The layout is that of site-packages, since PyTorch's libraries find NVIDIA's by relative paths.
install(FILES ${AGON_TORCH_DIR}/lib/libtorch_cpu.so ${AGON_TORCH_DIR}/lib/libc10.so
  DESTINATION lib/torch/lib COMPONENT libtorch)
set(nvidia_libraries ${AGON_SITE_PACKAGES}/nvidia/cu13/lib)
install(FILES ${nvidia_libraries}/libcudart.so.13 ${nvidia_libraries}/libcupti.so.13
  DESTINATION lib/nvidia/cu13/lib COMPONENT libtorch)
string(CONFIGURE [[
  file(GLOB libraries RELATIVE "@AGON_SITE_PACKAGES@"
    "@AGON_TORCH_DIR@/lib/*.so*" "@AGON_SITE_PACKAGES@/nvidia/*/lib/*.so*")
  list(FILTER libraries EXCLUDE REGEX libtorch_python)
  foreach(library IN LISTS libraries)
    cmake_path(GET library PARENT_PATH folder)
    file(INSTALL "@AGON_SITE_PACKAGES@/${library}" DESTINATION "${CMAKE_INSTALL_PREFIX}/lib/${folder}")
  endforeach()]] code @ONLY)
install(CODE "${code}" COMPONENT cuda EXCLUDE_FROM_ALL)
