cmake_minimum_required(VERSION 3.18)
project(vortices Fortran)

find_package(spritecast 1 REQUIRED)
add_executable(vortices vortices.f90)
target_link_libraries(vortices PRIVATE spritecast::fortran)
