# sources_in(VARIABLE FOLDERS...): the C files in these folders of the project, and below them.
function(sources_in variable)
  list(TRANSFORM ARGN REPLACE ".+" "${PROJECT_SOURCE_DIR}/\\0/*.c")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# add_part(NAME FOLDER [SOURCES...]): a library, by default of every C file in the folder.
# Its headers are included as "FOLDER/header.h". Only
# the parts that link it can see them, so an include that points the wrong way fails to build.
function(add_part name folder)
  if(CMAKE_HOST_WIN32) # a link needs a privilege there
    set(view ${PROJECT_SOURCE_DIR})
  else()
    set(view ${PROJECT_BINARY_DIR}/parts/${name})
    get_filename_component(parent ${view}/${folder} DIRECTORY)
    file(MAKE_DIRECTORY ${parent})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${view}/${folder} SYMBOLIC)
  endif()
  set(sources ${ARGN})
  if(NOT sources)
    sources_in(sources ${folder})
  endif()
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${view})
  set_property(GLOBAL APPEND PROPERTY SPRITECAST_PARTS ${name})
endfunction()

# embed_file(TARGET SYMBOL PATH): defines SYMBOL[], NUL-terminated, and SYMBOL_size.
function(embed_file target symbol path)
  get_filename_component(path ${path} ABSOLUTE)
  set(output ${PROJECT_BINARY_DIR}/embedded/${symbol}.c)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${path} -DOUTPUT=${output} -DSYMBOL=${symbol} -P
            ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${path} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    VERBATIM)
  # A target of its own, as a generated source is known only in the folder that made it.
  add_library(embedded_${symbol} STATIC ${output})
  target_link_libraries(${target} PRIVATE embedded_${symbol})
endfunction()
