# find_package(Agon) gives agon_add_plugin, and the libraries Agon::plugin and Agon::player.
include(${CMAKE_CURRENT_LIST_DIR}/AgonTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/plugin.cmake)
