# A toolchain that builds the core for WebAssembly, with Debian's Clang, LLD and wasi-libc.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_COMPILER_TARGET wasm32-wasi)
set(CMAKE_C_FLAGS_INIT "-msimd128 -mnontrapping-fptoint -msign-ext")
# The stack is as large as on Linux. It lies below the data, so that an overflow traps.
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,-z,stack-size=8388608,--stack-first)
