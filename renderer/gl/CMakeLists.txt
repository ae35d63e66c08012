target_sources(renderer PRIVATE
    draws.c gl.c heap.c order.c parameters.c programs.c recipe.c records.c ../surface/egl.c)
target_link_libraries(renderer PRIVATE glad)
target_compile_definitions(renderer PRIVATE SPRITECAST_GL)
foreach(shader common.glsl pose.glsl quad.glsl sprite.vert sprite.frag)
    string(MAKE_C_IDENTIFIER "shader_${shader}" symbol)
    embed_file(renderer ${symbol} ${PROJECT_SOURCE_DIR}/shaders/${shader})
endforeach()
