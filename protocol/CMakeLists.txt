add_part(protocol protocol array.c message.c methods.c scan.c schema.c value.c writer.c)
target_link_libraries(protocol PUBLIC base PkgConfig::MSGPACK)
