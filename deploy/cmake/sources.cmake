# Sets `variable` to the C files below the given folders, leaving out the other platform's.
function(scn_sources variable)
  list(TRANSFORM ARGN APPEND "/*.c" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${patterns})
  if(WIN32)
    list(FILTER found EXCLUDE REGEX "_posix\\.c$")
  else()
    list(FILTER found EXCLUDE REGEX "_windows\\.c$")
  endif()
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# Compiles `file` into `target` as `const unsigned char symbol[]`, with a NUL after it, and
# `const size_t symbol_size`.
function(scn_embed target symbol file)
  get_filename_component(input ${file} ABSOLUTE)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${symbol}.c)
  set(script ${PROJECT_SOURCE_DIR}/deploy/cmake/embed.cmake)
  add_custom_command(OUTPUT ${output} DEPENDS ${input} ${script} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${output} -DSYMBOL=${symbol} -P ${script})
  target_sources(${target} PRIVATE ${output})
endfunction()
