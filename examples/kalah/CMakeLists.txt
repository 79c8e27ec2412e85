cmake_minimum_required(VERSION 3.29)
project(kalah LANGUAGES CXX)

find_package(Agon REQUIRED)
agon_add_plugin(kalah kalah.cc)
