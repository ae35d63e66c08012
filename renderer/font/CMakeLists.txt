target_link_libraries(renderer PUBLIC Library::STB)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32) # every glyph, without the tables that are never read
  find_program(PYFTSUBSET pyftsubset REQUIRED)
  set(whole_font ${SPRITECAST_FONT})
  set(SPRITECAST_FONT ${CMAKE_CURRENT_BINARY_DIR}/font.ttf)
  if(NOT EXISTS ${SPRITECAST_FONT})
    execute_process(COMMAND ${PYFTSUBSET} ${whole_font} --output-file=${SPRITECAST_FONT} --unicodes=*
                            --no-hinting --legacy-kern --notdef-outline --drop-tables+=GPOS,GSUB,GDEF,MATH,FFTM)
  endif()
endif()
embed_file(renderer FONT_FILE ${SPRITECAST_FONT})
