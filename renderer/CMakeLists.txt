set(kernels cpu/kernel_bin.c cpu/kernel_tile.c)
add_part(renderer renderer
  model/bounds.c model/chunk.c model/colormap.c model/colormap_data.c model/instant.c
  model/sprites.c model/texture.c
  camera.c frame.c image.c image_decode.c image_encode.c pick.c plan.c pose.c quad.c renderer.c sort.c
  cpu/bins.c cpu/cpu.c cpu/pool.c ${kernels})
target_include_directories(renderer SYSTEM PRIVATE ${CGLM_INCLUDE_DIRS})
target_link_libraries(renderer PUBLIC base PRIVATE PkgConfig::SPNG PkgConfig::TURBOJPEG)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_library(avx2_kernels OBJECT ${kernels})
  target_compile_definitions(avx2_kernels PRIVATE SPRITECAST_AVX2_KERNELS)
  target_compile_options(avx2_kernels PRIVATE -mavx2 -mbmi -mbmi2 -mpopcnt)
  target_include_directories(avx2_kernels PRIVATE ${PROJECT_BINARY_DIR}/parts/renderer)
  target_link_libraries(avx2_kernels PRIVATE base)
  target_sources(renderer PRIVATE $<TARGET_OBJECTS:avx2_kernels>)
endif()

if(SPRITECAST_GL)
  target_sources(renderer PRIVATE surface/window.c)
  target_link_libraries(renderer PRIVATE PkgConfig::GLFW)
  add_subdirectory(gl)
else()
  target_sources(renderer PRIVATE surface/no_window.c)
endif()
