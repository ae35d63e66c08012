sources_in(sources renderer/cpu renderer/culling renderer/effects renderer/font renderer/frame
           renderer/image renderer/model renderer/primitives)
if(SPRITECAST_CORE_ONLY) # libjpeg reports errors by longjmp, which wasi-libc lacks
  list(FILTER sources EXCLUDE REGEX "/image/encode\\.c$")
endif()
add_part(renderer renderer pick.c planner.c renderer.c ${sources})
target_link_libraries(renderer PUBLIC base PRIVATE Library::SPNG)
if(SPRITECAST_CORE_ONLY)
  target_compile_definitions(renderer PRIVATE SPRITECAST_NO_JPEG)
else()
  target_link_libraries(renderer PRIVATE Library::TURBOJPEG Library::JPEG)
endif()

# See KERNEL() in base/simd.h.
function(add_kernels instructions)
  set(kernels ${sources})
  list(FILTER kernels INCLUDE REGEX "/kernel_[^/]*$")
  add_library(${instructions}_kernels OBJECT ${kernels})
  target_compile_definitions(${instructions}_kernels PRIVATE KERNELS_FOR_${instructions})
  target_compile_options(${instructions}_kernels PRIVATE -mavx2 -mbmi -mbmi2 -mpopcnt ${ARGN})
  if(SPRITECAST_SANITIZE MATCHES fuzzer) # it is slow to compile, so the portable kernels alone get it
    target_compile_options(${instructions}_kernels PRIVATE -fno-sanitize=fuzzer-no-link,undefined)
  endif()
  target_include_directories(${instructions}_kernels PRIVATE ${PROJECT_BINARY_DIR}/parts/renderer)
  target_link_libraries(${instructions}_kernels PRIVATE base)
  target_sources(renderer PRIVATE $<TARGET_OBJECTS:${instructions}_kernels>)
endfunction()

if(CMAKE_BUILD_TYPE STREQUAL MinSizeRel) # a frame's time is spent in these
  set(kernels ${sources})
  list(FILTER kernels INCLUDE REGEX "/kernel_[^/]*$")
  set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS -O2)
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_kernels(avx2)
  add_kernels(avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512)
endif()

add_subdirectory(font)

if(SPRITECAST_GL)
  target_sources(renderer PRIVATE surface/window.c surface/window_input.c)
  target_link_libraries(renderer PRIVATE Library::GLFW)
  add_subdirectory(gl)
elseif(NOT SPRITECAST_CORE_ONLY)
  target_sources(renderer PRIVATE surface/no_window.c)
endif()
