add_executable(spritecast-describe describe.c)
target_link_libraries(spritecast-describe PRIVATE protocol)
