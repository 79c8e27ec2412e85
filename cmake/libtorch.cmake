# LibTorch, from PyTorch's wheel: the targets `torch` and `torch_cuda`. They are defined here because
# find_package(Torch) wants a CUDA toolkit.

set(AGON_TORCH_DIR "" CACHE PATH "The folder of the Python package torch")
if(NOT EXISTS ${AGON_TORCH_DIR}/lib/libtorch_cuda.so)
  message(FATAL_ERROR "Set AGON_TORCH_DIR to the folder of a CUDA build of the Python package torch")
endif()
cmake_path(GET AGON_TORCH_DIR PARENT_PATH AGON_SITE_PACKAGES)

file(STRINGS ${AGON_TORCH_DIR}/version.py version_line REGEX "^__version__")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" AGON_TORCH_VERSION "${version_line}")

# The wheel's headers include copies of Protocol Buffers, fmt and oneDNN, which would shadow ours.
set(torch_headers ${PROJECT_BINARY_DIR}/libtorch)
file(MAKE_DIRECTORY ${torch_headers})
foreach(folder ATen c10 caffe2 torch)
  file(CREATE_LINK ${AGON_TORCH_DIR}/include/${folder} ${torch_headers}/${folder} SYMBOLIC)
endforeach()

# The CPU's part, which every build of PyTorch has.
add_library(torch INTERFACE)
target_include_directories(torch SYSTEM INTERFACE
  ${torch_headers} ${torch_headers}/torch/csrc/api/include)
target_link_libraries(torch INTERFACE
  ${AGON_TORCH_DIR}/lib/libtorch_cpu.so ${AGON_TORCH_DIR}/lib/libc10.so)

# Only the module libagon_cuda.so links this.
add_library(torch_cuda INTERFACE)
target_include_directories(torch_cuda SYSTEM INTERFACE ${AGON_SITE_PACKAGES}/nvidia/cu13/include)
target_link_libraries(torch_cuda INTERFACE
  torch ${AGON_TORCH_DIR}/lib/libtorch_cuda.so ${AGON_TORCH_DIR}/lib/libc10_cuda.so)
