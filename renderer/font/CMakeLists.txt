target_link_libraries(renderer PUBLIC Library::STB)
embed_file(renderer FONT_FILE ${SPRITECAST_FONT})
