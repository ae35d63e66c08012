# The C client, and the source of the Fortran module. Builds alone too: cmake -S clients/c.
cmake_minimum_required(VERSION 3.18)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
endif()
project(spritecast_client VERSION 1.0.0 LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

find_package(PkgConfig REQUIRED)
pkg_search_module(SPRITECAST_MSGPACK msgpack-c msgpack)
if(NOT SPRITECAST_MSGPACK_FOUND)
  message(FATAL_ERROR "The C client needs msgpack-c. On Debian or Ubuntu: apt install libmsgpack-dev")
endif()

file(GLOB sources CONFIGURE_DEPENDS src/*.c)
add_library(spritecast ${sources})
add_library(spritecast::spritecast ALIAS spritecast)
set_target_properties(spritecast PROPERTIES
  C_STANDARD 11
  C_VISIBILITY_PRESET hidden
  POSITION_INDEPENDENT_CODE ON
  SOVERSION 2) # it goes up whenever a struct of the header grows
target_compile_definitions(spritecast PRIVATE _POSIX_C_SOURCE=200809L)
target_compile_options(spritecast PRIVATE -Wall -Wextra)
target_include_directories(spritecast PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
list(FILTER SPRITECAST_MSGPACK_INCLUDE_DIRS INCLUDE REGEX "^/") # msgpack-c 6.0 names a relative one
target_include_directories(spritecast SYSTEM PRIVATE ${SPRITECAST_MSGPACK_INCLUDE_DIRS})
target_link_libraries(spritecast PRIVATE ${SPRITECAST_MSGPACK_LINK_LIBRARIES} -pthread)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/spritecast)
set(fortran_dir ${CMAKE_INSTALL_DATADIR}/spritecast)
configure_package_config_file(cmake/spritecast-config.cmake.in spritecast-config.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS fortran_dir)
write_basic_package_version_file(spritecast-config-version.cmake COMPATIBILITY SameMajorVersion)

# Paths relative to the .pc file stay right under `cmake --install --prefix`.
foreach(kind LIBDIR INCLUDEDIR DATADIR)
  file(RELATIVE_PATH pc_${kind} ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_${kind}})
endforeach()
list(JOIN SPRITECAST_MSGPACK_LDFLAGS " " pc_msgpack)
string(APPEND pc_msgpack " -pthread")
configure_file(cmake/spritecast.pc.in spritecast.pc @ONLY)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME client)
install(TARGETS spritecast EXPORT spritecast-targets)
install(EXPORT spritecast-targets NAMESPACE spritecast:: DESTINATION ${package_dir})
install(FILES include/spritecast.h TYPE INCLUDE)
install(FILES ../fortran/spritecast.f90 DESTINATION ${fortran_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/spritecast-config.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/spritecast-config-version.cmake
        DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/spritecast.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
