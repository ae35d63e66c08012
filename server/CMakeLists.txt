add_part(scene server/scene)
target_link_libraries(scene PUBLIC renderer)

add_part(viewport server/viewport)
target_link_libraries(viewport PUBLIC scene)

add_part(methods server/methods)
target_link_libraries(methods PUBLIC scene protocol)

add_part(record server/record)
target_link_libraries(record PUBLIC methods Library::DEFLATE Library::ZSTD)

sources_in(serving server/live server/render_queue server/requests server/ui)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32)
  list(FILTER serving EXCLUDE REGEX "/render_thread\\.c$")
  sources_in(sources server/wasm)
  add_executable(spritecast-viewer dispatch.c server.c ../renderer/surface/no_window.c ${serving} ${sources})
  set_target_properties(spritecast-viewer PROPERTIES SUFFIX .wasm)
  target_include_directories(spritecast-viewer PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(spritecast-viewer PRIVATE SPRITECAST_VERSION="${PROJECT_VERSION}")
  target_link_libraries(spritecast-viewer PRIVATE record viewport)
  # With another -O, Clang runs any wasm-opt that it finds, which refuses a stripped module.
  target_link_options(spritecast-viewer PRIVATE -O0 -mexec-model=reactor LINKER:--lto-O2,--strip-all,--compress-relocations)
  find_program(ZOPFLI zopfli REQUIRED)
  add_custom_command(TARGET spritecast-viewer POST_BUILD COMMAND ${ZOPFLI} --i2 $<TARGET_FILE:spritecast-viewer>)
endif()
if(SPRITECAST_CORE_ONLY)
  return()
endif()

add_part(net server/net)
target_link_libraries(net PUBLIC protocol PRIVATE Library::UV)

file(GLOB top CONFIGURE_DEPENDS *.c)
sources_in(sources server/demo)
add_executable(spritecast-server ${top} ${serving} ${sources})
target_include_directories(spritecast-server PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(spritecast-server PRIVATE SPRITECAST_VERSION="${PROJECT_VERSION}")
target_link_libraries(spritecast-server PRIVATE record viewport net)
if(WIN32)
  target_sources(spritecast-server PRIVATE ../base/platform/windows/program.rc)
  target_link_options(spritecast-server PRIVATE LINKER:--stack,8388608) # as on Linux
endif()
