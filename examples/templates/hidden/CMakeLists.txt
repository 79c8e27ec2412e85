cmake_minimum_required(VERSION 3.29)
project(my_game LANGUAGES CXX)

find_package(Agon REQUIRED)
agon_add_plugin(my_game my_game.cc)
