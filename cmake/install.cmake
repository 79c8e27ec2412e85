# `cmake --install` makes a folder that runs without the toolchain: the programs, and every
# library but the C library and the GPU's driver.

# To make room for another search path, CMake would pad the built programs' with empty entries, and
# those mean the working directory.
set_target_properties(${AGON_PROGRAMS} agon_player PROPERTIES
  INSTALL_RPATH "$ORIGIN/../lib" INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS ${AGON_PROGRAMS} RUNTIME_DEPENDENCY_SET agon_libraries RUNTIME DESTINATION bin)

if(POLICY CMP0207)
  install(CODE "cmake_policy(SET CMP0207 NEW)")
endif()
install(RUNTIME_DEPENDENCY_SET agon_libraries DESTINATION lib
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|util|cuda|nvidia-ml)\\.so")

# These are loaded by name: MKL's kernels for each kind of CPU, and parts of cuDNN and NVRTC.
cmake_path(GET AGON_OPENMP_LIBRARY PARENT_PATH toolchain_libraries)
foreach(stem mkl_def mkl_mc mkl_avx mkl_vml_ cudnn nvrtc torch_cuda_linalg caffe2_nvrtc)
  file(GLOB loaded ${toolchain_libraries}/lib${stem}*.so*)
  foreach(library IN LISTS loaded)
    install(CODE "file(INSTALL ${library} DESTINATION \${CMAKE_INSTALL_PREFIX}/lib FOLLOW_SYMLINK_CHAIN)")
  endforeach()
endforeach()
