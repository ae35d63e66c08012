target_include_directories(renderer SYSTEM PUBLIC ${STB_INCLUDE_DIR})
embed_file(renderer FONT_FILE ${SPRITECAST_FONT})
