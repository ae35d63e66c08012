# A toolchain that builds for another system with Zig's Clang, which brings each system's C library.
# It takes the package ziglang from the Python on PATH, and a target such as x86_64-linux-gnu.2.28
# from the variable ZIG_TARGET.
execute_process(COMMAND python -c "import ziglang; print(ziglang.__path__[0], end='')"
                OUTPUT_VARIABLE ZIG_FOLDER COMMAND_ERROR_IS_FATAL ANY)
file(TO_CMAKE_PATH "${ZIG_FOLDER}" ZIG_FOLDER)
set(zig ${ZIG_FOLDER}/zig)
if(CMAKE_HOST_WIN32)
  string(APPEND zig .exe)
endif()
set(target $ENV{ZIG_TARGET})
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR ${target})
set(CMAKE_C_COMPILER ${zig} cc -target ${target})
set(CMAKE_ASM_COMPILER ${CMAKE_C_COMPILER})
# Zig compiles its run-time libraries anew for each set of flags, so CMake's trials get these too.
set(CMAKE_C_FLAGS_INIT "-O2 -s -ffunction-sections -fdata-sections")
if(target MATCHES ^x86_64) # Zig otherwise keeps even the AVX-512 kernels to 256 bits
  string(APPEND CMAKE_C_FLAGS_INIT " -mevex512")
endif()
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)
set(CMAKE_C_ARCHIVE_CREATE "\"${zig}\" ar qcs <TARGET> <OBJECTS>")
set(CMAKE_C_ARCHIVE_FINISH "")

if(target MATCHES windows)
  set(CMAKE_SYSTEM_NAME Windows)
  set(CMAKE_RC_COMPILER ${zig})
  set(CMAKE_RC_COMPILE_OBJECT "<CMAKE_RC_COMPILER> rc /:auto-includes none /fo <OBJECT> -- <SOURCE>")
elseif(target MATCHES macos)
  set(CMAKE_SYSTEM_NAME Darwin)
  set(CMAKE_INSTALL_NAME_TOOL unused)
else()
  set(CMAKE_SYSTEM_NAME Linux)
endif()
