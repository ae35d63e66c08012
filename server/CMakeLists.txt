add_part(scene server/scene
  scene/bodies.c scene/collide.c scene/fit.c scene/grid.c scene/motion.c scene/query.c scene/rows.c
  scene/scene.c scene/snapshot.c)
target_link_libraries(scene PUBLIC renderer)

add_part(methods server/methods
  methods/animate.c methods/changes.c methods/edit.c methods/prepare.c methods/remove.c
  methods/stage.c methods/style.c methods/texture.c)
target_link_libraries(methods PUBLIC scene protocol)

add_part(record server/record record/keyframe.c record/player.c record/reader.c record/recorder.c)
target_link_libraries(record PUBLIC methods PkgConfig::ZLIB)

add_part(net server/net net/connection.c net/inbox.c net/loop.c)
target_link_libraries(net PUBLIC protocol PRIVATE PkgConfig::UV)

add_executable(spritecast-server
  main.c client.c display.c events.c machine.c options.c painter.c server.c stb.c
  asks/inspect.c asks/screenshot.c asks/search.c asks/session.c
  viewer/canvas.c viewer/guides.c viewer/hover.c viewer/keys.c viewer/navigate.c viewer/overlay.c
  viewer/pointer.c viewer/report.c
  demo/galaxy.c demo/send.c)
target_include_directories(spritecast-server PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(spritecast-server SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_compile_definitions(spritecast-server PRIVATE SPRITECAST_VERSION="${PROJECT_VERSION}")
target_link_libraries(spritecast-server PRIVATE record net)
embed_file(spritecast-server FONT ${SPRITECAST_FONT})
