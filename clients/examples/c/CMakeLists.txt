cmake_minimum_required(VERSION 3.18)
project(lorenz C)

find_package(spritecast 1 REQUIRED)
add_executable(lorenz lorenz.c)
target_link_libraries(lorenz PRIVATE spritecast::spritecast)
