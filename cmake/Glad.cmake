# Generates the GL and EGL loaders, offline, as the target `glad`.
set(glad_dir ${PROJECT_BINARY_DIR}/glad)
set(glad_extensions
    GL_KHR_debug EGL_EXT_device_base EGL_EXT_device_enumeration EGL_EXT_device_query
    EGL_EXT_platform_base EGL_EXT_platform_device EGL_MESA_platform_surfaceless
    EGL_KHR_no_config_context EGL_KHR_surfaceless_context EGL_KHR_create_context)
list(JOIN glad_extensions "," glad_extensions)
# The generator belongs to the system's Python, which pip's build environment would hide.
add_custom_command(
  OUTPUT ${glad_dir}/src/gl.c ${glad_dir}/src/egl.c
  COMMAND ${CMAKE_COMMAND} -E env --unset=PYTHONPATH --unset=PYTHONNOUSERSITE ${GLAD} --quiet --reproducible
          --api gl:core=3.3,egl=1.5 --extensions ${glad_extensions} --out-path ${glad_dir} c --loader
  VERBATIM)
add_library(glad STATIC ${glad_dir}/src/gl.c ${glad_dir}/src/egl.c)
target_include_directories(glad SYSTEM PUBLIC ${glad_dir}/include)
target_compile_options(glad PRIVATE -w)
target_link_libraries(glad PUBLIC ${CMAKE_DL_LIBS})
