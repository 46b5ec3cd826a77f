cmake_minimum_required(VERSION 4.4)
project(consumer CXX)

find_package(icasweep REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE icasweep::solver)
add_executable(separate separate.cpp)
target_link_libraries(separate PRIVATE icasweep::solver)
