# Finds the font and its reader, and adds to `missing` the Debian packages of those that are not there.
find_path(STB_INCLUDE_DIR stb_truetype.h PATH_SUFFIXES stb)
if(NOT STB_INCLUDE_DIR)
  list(APPEND missing libstb-dev)
endif()
find_file(SPRITECAST_FONT DejaVuSans.ttf PATHS /usr/share/fonts /usr/local/share/fonts
          PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-fonts TTF truetype)
if(NOT SPRITECAST_FONT)
  list(APPEND missing fonts-dejavu-core)
endif()
