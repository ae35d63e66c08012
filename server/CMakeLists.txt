add_part(scene server/scene)
target_link_libraries(scene PUBLIC renderer)

add_part(viewport server/viewport)
target_link_libraries(viewport PUBLIC scene)

add_part(methods server/methods)
target_link_libraries(methods PUBLIC scene protocol)

add_part(record server/record)
target_link_libraries(record PUBLIC methods Library::DEFLATE)

if(SPRITECAST_CORE_ONLY)
  return()
endif()

add_part(net server/net)
target_link_libraries(net PUBLIC protocol PRIVATE Library::UV)

file(GLOB top CONFIGURE_DEPENDS *.c)
sources_in(sources server/demo server/live server/render_queue server/requests server/ui)
add_executable(spritecast-server ${top} ${sources})
target_include_directories(spritecast-server PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(spritecast-server PRIVATE SPRITECAST_VERSION="${PROJECT_VERSION}")
target_link_libraries(spritecast-server PRIVATE record viewport net)
if(WIN32)
  target_sources(spritecast-server PRIVATE ../base/platform/windows/program.rc)
  target_link_options(spritecast-server PRIVATE LINKER:--stack,8388608) # as on Linux
endif()
