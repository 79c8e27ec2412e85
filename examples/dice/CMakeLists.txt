cmake_minimum_required(VERSION 3.29)
project(greed LANGUAGES CXX)

find_package(Agon REQUIRED)
agon_add_plugin(greed greed.cc)
