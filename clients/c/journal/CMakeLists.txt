# The journal, with the server's code that its mirror runs on. A link takes only the files that it
# needs. If one comes to call the rest of the renderer, give that function a stand-in in undrawn.c.
get_filename_component(root ${CMAKE_CURRENT_SOURCE_DIR}/../../.. ABSOLUTE)
set(patterns base/*.c protocol/*.c renderer/font/*.c renderer/model/*.c server/scene/*.c
             server/methods/*.c server/methods/encoder/*.c clients/c/journal/*.c)
list(TRANSFORM patterns PREPEND ${root}/)
file(GLOB sources CONFIGURE_DEPENDS ${patterns})
list(FILTER sources EXCLUDE REGEX
     "/(async_writer|log|thread_pool|simd|texture|alpha_test_mipmaps|collision_bvh|colliders|spatial_query|culled_snapshot|get|python_exports)\\.c$")
file(GLOB kinds CONFIGURE_DEPENDS ${root}/renderer/primitives/*/kind.c) # for their bounds
set(others base/platform/huge_pages.c server/methods/texture.c renderer/frame/camera.c
           renderer/image/exif_orientation.c renderer/image/image.c renderer/primitives/kinds.c
           renderer/primitives/object_bounds.c)
list(TRANSFORM others PREPEND ${root}/)

# The size of a text counts in its object's bounds.
add_custom_command(
  OUTPUT font_file.c
  COMMAND ${CMAKE_COMMAND} -DINPUT=${SPRITECAST_FONT} -DOUTPUT=font_file.c -DSYMBOL=FONT_FILE -P
          ${root}/cmake/Embed.cmake
  DEPENDS ${SPRITECAST_FONT} ${root}/cmake/Embed.cmake
  VERBATIM)

add_library(spritecast_journal STATIC ${sources} ${kinds} ${others} font_file.c)
set_source_files_properties(${kinds} ${root}/renderer/font/glyph_bitmap.c
                            PROPERTIES COMPILE_DEFINITIONS KERNELS_LEFT_OUT)
set_target_properties(spritecast_journal PROPERTIES
  C_STANDARD 11
  C_EXTENSIONS OFF
  EXPORT_COMPILE_COMMANDS OFF # or clang-tidy would check the server's files twice
  C_VISIBILITY_PRESET hidden
  POSITION_INDEPENDENT_CODE ON)
target_compile_definitions(spritecast_journal PUBLIC _GNU_SOURCE _DARWIN_C_SOURCE _USE_MATH_DEFINES
                           PRIVATE KERNELS_PORTABLE_ONLY)
# As in the server, so that both give the same bits.
target_compile_options(spritecast_journal PRIVATE -ffp-contract=off -fno-math-errno
                       -fno-trapping-math $<$<CONFIG:Release>:-O2>)
target_include_directories(spritecast_journal PUBLIC ${root})
target_include_directories(spritecast_journal SYSTEM PUBLIC ${SPRITECAST_JOURNAL_HEADERS})
if(NOT TARGET Library::MSGPACK) # the C client, built alone
  return()
endif()
target_link_libraries(spritecast_journal PUBLIC Library::MSGPACK
                      PRIVATE Library::CGLM Library::STB Library::XXHASH)

# What Python loads with ctypes. It lies beside the server.
# On macOS it is a shared library, as Zig cannot link a bundle.
set(kind MODULE)
if(APPLE)
  set(kind SHARED)
endif()
add_library(spritecast-journal ${kind} journal_calls.c journal_output.c journal_responses.c
                                       python_exports.c)
target_compile_definitions(spritecast-journal PRIVATE JOURNAL_EXPORTED)
target_link_libraries(spritecast-journal PRIVATE spritecast_journal Library::CGLM Threads::Threads m)
set_target_properties(spritecast-journal PROPERTIES
  C_VISIBILITY_PRESET hidden
  PREFIX ""
  SUFFIX ${CMAKE_SHARED_MODULE_SUFFIX}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT SPRITECAST_SANITIZE)
  target_link_options(spritecast-journal PRIVATE LINKER:--no-undefined)
endif()
