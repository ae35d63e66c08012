sources_in(gl_sources renderer/gl)
target_sources(renderer PRIVATE ${gl_sources} ../surface/context.c ../surface/egl.c ../surface/present.c
               ../surface/shared.c)
target_link_libraries(renderer PRIVATE glad)
target_compile_definitions(renderer PRIVATE SPRITECAST_GL)

# Every shader and shared formula goes into the table SHADER_FILES, by the name that includes it.
file(GLOB_RECURSE shaders CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/shaders/*
     ${PROJECT_SOURCE_DIR}/renderer/*_formula.h)
set(declarations "")
set(entries "")
foreach(path ${shaders})
  string(MAKE_C_IDENTIFIER ${path} symbol)
  string(REGEX REPLACE "^shaders/" "" name ${path})
  embed_file(renderer ${symbol} ${PROJECT_SOURCE_DIR}/${path})
  string(APPEND declarations "extern const unsigned char ${symbol}[];\n")
  string(APPEND entries "    {\"${name}\", ${symbol}},\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/shader_files.h
     CONTENT "${declarations}static const File SHADER_FILES[] = {\n${entries}};\n")
target_include_directories(renderer PRIVATE ${PROJECT_BINARY_DIR}/embedded)

if(SPRITECAST_DEVELOP)
  add_executable(spritecast-shader-source ${PROJECT_SOURCE_DIR}/tests/render/shader_source.c)
  target_link_libraries(spritecast-shader-source PRIVATE renderer glad)
endif()
