# Each fuzz_<name>.c is a libFuzzer program when SCN_FUZZ is on (tests/fuzz/run). In any other build
# it is a test, which replays inputs/<name> and a fixed series of mutations of those files.
option(SCN_FUZZ "Link the fuzz targets with libFuzzer" OFF)

if(WIN32)
  return()
endif()

add_custom_target(fuzzers)
add_library(scn_fuzzing OBJECT fuzz.c $<$<NOT:$<BOOL:${SCN_FUZZ}>>:replay.c>)
target_link_libraries(scn_fuzzing PUBLIC scn_protocol)

file(GLOB targets CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${targets})
  get_filename_component(target ${source} NAME_WE)
  string(REPLACE "fuzz_" "" name ${target})
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE scn_fuzzing)
  if(name STREQUAL project)
    target_link_libraries(${target} PRIVATE scn_client)
  endif()
  add_dependencies(fuzzers ${target})
  if(SCN_FUZZ)
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  else()
    file(GLOB inputs CONFIGURE_DEPENDS inputs/${name}/*)
    add_test(NAME ${target} COMMAND ${target} ${inputs})
  endif()
endforeach()
