# GLFW. Each of its files is empty unless its system is chosen. On Linux it loads X11, Wayland and
# GL when it starts, so only their headers are needed, and those suit every processor.
file(GLOB sources ${top}/glfw/src/*.c)
add_library(glfw STATIC ${sources})
provide(GLFW glfw ${top}/glfw/include)

if(WIN32)
  target_compile_definitions(glfw PRIVATE _GLFW_WIN32 UNICODE _UNICODE)
  target_link_libraries(glfw PRIVATE gdi32)
elseif(APPLE)
  file(GLOB sources ${top}/glfw/src/*.m)
  set_source_files_properties(${sources} PROPERTIES LANGUAGE C COMPILE_OPTIONS -xobjective-c)
  target_sources(glfw PRIVATE ${sources})
  target_compile_definitions(glfw PRIVATE _GLFW_COCOA)
  target_link_libraries(glfw PRIVATE "-framework Cocoa" "-framework IOKit" "-framework QuartzCore")
else()
  find_program(WAYLAND_SCANNER wayland-scanner REQUIRED)
  find_path(X11_HEADERS X11/Xlib.h REQUIRED)
  find_path(WAYLAND_HEADERS wayland-client-core.h PATH_SUFFIXES wayland REQUIRED)
  file(GLOB protocols ${top}/glfw/deps/wayland/*.xml)
  foreach(protocol ${protocols})
    get_filename_component(name ${protocol} NAME_WLE)
    add_custom_command(
      OUTPUT ${name}-client-protocol.h ${name}-client-protocol-code.h
      COMMAND ${WAYLAND_SCANNER} client-header ${protocol} ${name}-client-protocol.h
      COMMAND ${WAYLAND_SCANNER} private-code ${protocol} ${name}-client-protocol-code.h
      VERBATIM)
    target_sources(glfw PRIVATE ${name}-client-protocol.h)
  endforeach()
  target_compile_definitions(glfw PRIVATE _GLFW_X11 _GLFW_WAYLAND HAVE_MEMFD_CREATE)
  target_include_directories(glfw PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  # Last, as the building machine's C library is there too.
  target_compile_options(glfw PRIVATE -idirafter${X11_HEADERS} -idirafter${WAYLAND_HEADERS})
  target_link_libraries(glfw PRIVATE ${CMAKE_DL_LIBS})
endif()
