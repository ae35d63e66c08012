# A toolchain that builds for Windows with the system's Clang and MinGW-w64. It starts far sooner
# than Zig, which first compiles MinGW's C library.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_COMPILER_TARGET x86_64-w64-mingw32)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
set(CMAKE_AR x86_64-w64-mingw32-ar CACHE STRING "")
set(CMAKE_RANLIB x86_64-w64-mingw32-ranlib CACHE STRING "")
# Clang does not find the folder that Debian keeps libgcc in.
execute_process(COMMAND x86_64-w64-mingw32-gcc -print-libgcc-file-name OUTPUT_VARIABLE libgcc)
get_filename_component(libgcc_folder "${libgcc}" DIRECTORY)
set(CMAKE_EXE_LINKER_FLAGS_INIT -L${libgcc_folder})
set(CMAKE_MODULE_LINKER_FLAGS_INIT -L${libgcc_folder})
