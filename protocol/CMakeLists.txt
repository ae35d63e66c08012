add_part(protocol protocol)
target_link_libraries(protocol PUBLIC base Library::MSGPACK)
