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
list(FILTER SPRITECAST_MSGPACK_INCLUDE_DIRS INCLUDE REGEX "^/") # msgpack-c 6.0 names a relative one

if(NOT TARGET spritecast_journal)
  set(missing "")
  include(../../cmake/Font.cmake)
  find_path(CGLM_INCLUDE_DIR cglm/cglm.h) # of these two, only the inline functions are used
  find_path(XXHASH_INCLUDE_DIR xxhash.h)
  if(missing OR NOT CGLM_INCLUDE_DIR OR NOT XXHASH_INCLUDE_DIR)
    message(FATAL_ERROR "To build, the C client needs the headers of cglm, xxHash and stb, and the font "
                        "DejaVu Sans. On Debian or Ubuntu:\n"
                        "  sudo apt-get install libcglm-dev libxxhash-dev libstb-dev fonts-dejavu-core")
  endif()
  set(SPRITECAST_JOURNAL_HEADERS ${STB_INCLUDE_DIR} ${CGLM_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR}
                                 ${SPRITECAST_MSGPACK_INCLUDE_DIRS})
  add_subdirectory(journal)
endif()

file(GLOB sources CONFIGURE_DEPENDS src/*.c)
add_library(spritecast_objects OBJECT ${sources})
set_target_properties(spritecast_objects PROPERTIES
  C_STANDARD 11
  C_VISIBILITY_PRESET hidden
  POSITION_INDEPENDENT_CODE ON)
target_compile_options(spritecast_objects PRIVATE -Wall -Wextra)
target_include_directories(spritecast_objects PRIVATE include)
target_link_libraries(spritecast_objects PRIVATE spritecast_journal)

# All is linked into one object, in which only the header's names stay global. A static library
# would otherwise clash with a program that has, say, a mem_alloc() of its own.
set(linked ${CMAKE_CURRENT_BINARY_DIR}/spritecast.o)
if(NOT APPLE) # whose linker does so itself
  set(localize COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${linked})
endif()
add_custom_command(
  OUTPUT ${linked}
  COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -o ${linked} $<TARGET_OBJECTS:spritecast_objects>
          $<TARGET_FILE:spritecast_journal>
  ${localize}
  DEPENDS spritecast_objects $<TARGET_OBJECTS:spritecast_objects> spritecast_journal
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(spritecast ${linked})
add_library(spritecast::spritecast ALIAS spritecast)
set_target_properties(spritecast PROPERTIES
  LINKER_LANGUAGE C
  SOVERSION 3) # it goes up whenever a struct of the header grows
target_include_directories(spritecast PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(spritecast PRIVATE ${SPRITECAST_MSGPACK_LINK_LIBRARIES} m -pthread)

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
string(APPEND pc_msgpack " -lm -pthread")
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
