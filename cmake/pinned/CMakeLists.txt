# Builds the libraries from their pinned sources, to be linked into the server.
get_filename_component(SPRITECAST_SOURCES ${SPRITECAST_SOURCES} ABSOLUTE BASE_DIR ${PROJECT_SOURCE_DIR})
include(Sources.cmake)
set(top ${SPRITECAST_SOURCES})
set_directory_properties(PROPERTIES COMPILE_OPTIONS $<$<COMPILE_LANGUAGE:C>:-w>)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_POLICY_DEFAULT_CMP0077 NEW) # these variables override the libraries' options
set(CMAKE_POLICY_DEFAULT_CMP0048 NEW)
set(CMAKE_POLICY_VERSION_MINIMUM 3.5)

# provide(NAME TARGET HEADER_FOLDERS...): defines Library::NAME. TARGET is "" for headers alone.
function(provide name target)
  add_library(Library::${name} INTERFACE IMPORTED GLOBAL)
  set_target_properties(Library::${name} PROPERTIES INTERFACE_LINK_LIBRARIES "${target}"
                                                    INTERFACE_INCLUDE_DIRECTORIES "${ARGN}")
endfunction()

if(NOT SPRITECAST_CORE_ONLY)
  set(LIBUV_BUILD_SHARED OFF)
  add_subdirectory(${top}/libuv libuv EXCLUDE_FROM_ALL)
  provide(UV uv_a ${top}/libuv/include)

  set(ENABLE_SHARED OFF)
  set(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT OFF) # it would put in a prefix of its own
  if(NOT DEFINED WITH_SIMD)
    set(REQUIRE_SIMD ON)
  endif()
  add_subdirectory(${top}/libjpeg-turbo libjpeg-turbo EXCLUDE_FROM_ALL)
  provide(TURBOJPEG turbojpeg-static ${top}/libjpeg-turbo)
  provide(JPEG turbojpeg-static ${CMAKE_CURRENT_BINARY_DIR}/libjpeg-turbo)
endif()

# The rest are plain lists of files. Their own builds look for libraries of the building machine.
file(GLOB sources ${top}/zlib/*.c)
list(FILTER sources EXCLUDE REGEX "/gz[a-z]*\\.c$")
add_library(zlib STATIC ${sources})
target_include_directories(zlib INTERFACE ${top}/zlib)

add_library(spng STATIC ${top}/libspng/spng/spng.c)
target_compile_definitions(spng PUBLIC SPNG_STATIC)
target_link_libraries(spng PRIVATE zlib)
provide(SPNG spng ${top}/libspng/spng)

file(GLOB sources ${top}/libdeflate/lib/crc32.c ${top}/libdeflate/lib/*/cpu_features.c)
add_library(deflate STATIC ${sources})
provide(DEFLATE deflate ${top}/libdeflate)

file(GLOB sources ${top}/zstd/lib/common/*.c ${top}/zstd/lib/compress/*.c ${top}/zstd/lib/decompress/*.c)
add_library(zstd STATIC ${sources})
# Only its fastest strategy is used.
foreach(strategy DFAST GREEDY LAZY LAZY2 BTLAZY2 BTOPT BTULTRA)
  target_compile_definitions(zstd PRIVATE ZSTD_EXCLUDE_${strategy}_BLOCK_COMPRESSOR)
endforeach()
target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM ZSTD_NO_TRACE)
provide(ZSTD zstd ${top}/zstd/lib)

set(MSGPACK_ENDIAN_BIG_BYTE 0)
set(MSGPACK_ENDIAN_LITTLE_BYTE 1)
configure_file(${top}/msgpack-c/cmake/sysdep.h.in msgpack/sysdep.h @ONLY)
configure_file(${top}/msgpack-c/cmake/pack_template.h.in msgpack/pack_template.h @ONLY)
set(headers ${top}/msgpack-c/include ${CMAKE_CURRENT_BINARY_DIR} ${CMAKE_CURRENT_BINARY_DIR}/msgpack)
file(GLOB sources ${top}/msgpack-c/src/*.c)
add_library(msgpack STATIC ${sources})
target_include_directories(msgpack PRIVATE ${headers})
set_target_properties(msgpack PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
provide(MSGPACK msgpack ${headers})

provide(XXHASH "" ${top}/xxhash)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32) # its SIMD there needs Emscripten's arm_neon.h
  set_property(TARGET Library::XXHASH PROPERTY INTERFACE_COMPILE_OPTIONS -U__wasm_simd128__)
endif()
provide(CGLM "" ${top}/cglm/include)
provide(STB "" ${top}/stb)
set(SPRITECAST_FONT ${top}/dejavu/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf PARENT_SCOPE)
if(SPRITECAST_GL)
  find_program(GLAD glad REQUIRED) # pip install glad2
  include(Glfw.cmake)
endif()
if(SKBUILD)
  include(Licences.cmake)
endif()
