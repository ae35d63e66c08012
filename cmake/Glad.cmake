# Generates the loaders of GL, and of EGL where there is one, offline, as the target `glad`.
set(glad_dir ${PROJECT_BINARY_DIR}/glad)
set(glad_extensions
    GL_KHR_debug GL_ARB_robustness GL_ARB_clip_control GL_ARB_gpu_shader_int64
    GL_NV_shader_atomic_int64 GL_NVX_gpu_memory_info GL_ATI_meminfo)
set(glad_api gl:core=4.3)
set(glad_sources ${glad_dir}/src/gl.c)
if(NOT WIN32 AND NOT APPLE)
  string(APPEND glad_api ,egl=1.5)
  list(APPEND glad_sources ${glad_dir}/src/egl.c)
  list(APPEND glad_extensions
       EGL_EXT_device_base EGL_EXT_device_enumeration EGL_EXT_device_query EGL_NV_device_cuda
       EGL_EXT_platform_base EGL_EXT_platform_device EGL_MESA_platform_surfaceless
       EGL_KHR_no_config_context EGL_KHR_surfaceless_context EGL_KHR_create_context)
endif()
list(JOIN glad_extensions "," glad_extensions)
# The generator belongs to the system's Python, which pip's build environment would hide.
set(glad_command ${CMAKE_COMMAND} -E env --unset=PYTHONPATH --unset=PYTHONNOUSERSITE ${GLAD})

# Neither version tells its number. Only glad 1 has the option --generator.
execute_process(COMMAND ${glad_command} --help OUTPUT_VARIABLE glad_help ERROR_QUIET)
if(glad_help MATCHES "--generator")
  message(FATAL_ERROR "${GLAD} is glad 1, and glad 2 is needed. Install python3-glad 2.0 or later, or\n"
                      "  pip install glad2\nand configure with -DGLAD=/path/to/its/glad. "
                      "With -DSPRITECAST_GL=OFF the server needs no glad.")
endif()

add_custom_command(
  OUTPUT ${glad_sources}
  COMMAND ${glad_command} --quiet --reproducible --api ${glad_api} --extensions ${glad_extensions}
          --out-path ${glad_dir} c --loader
  VERBATIM)
add_library(glad STATIC ${glad_sources})
target_include_directories(glad SYSTEM PUBLIC ${glad_dir}/include)
target_compile_options(glad PRIVATE -w)
target_link_libraries(glad PUBLIC ${CMAKE_DL_LIBS})
