add_compile_definitions(_GNU_SOURCE)

add_executable(bench-ingest ingest.c)
target_link_libraries(bench-ingest PRIVATE spritecast m)
add_executable(bench-long-job long_job.c)
target_link_libraries(bench-long-job PRIVATE spritecast)

if(SPRITECAST_GL)
  add_executable(bench-draw-per-sprite draw_per_sprite.c)
  target_link_libraries(bench-draw-per-sprite PRIVATE glad m)
  add_executable(bench-bare-compute bare_compute.c)
  target_link_libraries(bench-bare-compute PRIVATE renderer glad)
endif()
