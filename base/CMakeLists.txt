add_part(base base)
target_compile_definitions(base PUBLIC _GNU_SOURCE)
# No fused multiply-add, so that every machine and every set of kernels gives the same pixels.
target_compile_options(base PUBLIC -ffp-contract=off -fno-math-errno -fno-trapping-math)
target_include_directories(base SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS})
target_link_libraries(base PUBLIC Threads::Threads m PRIVATE PkgConfig::UV)
