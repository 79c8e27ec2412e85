cmake_minimum_required(VERSION 3.29)
project(best_move LANGUAGES CXX)

find_package(Agon REQUIRED)
add_executable(best_move best_move.cc)
target_link_libraries(best_move PRIVATE Agon::player)
