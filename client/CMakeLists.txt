# scn_client is every folder here but the program and the examples.
scn_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
scn_sources(program_sources ${CMAKE_CURRENT_SOURCE_DIR}/cli)
scn_sources(example_sources ${CMAKE_CURRENT_SOURCE_DIR}/examples)
list(REMOVE_ITEM sources "" ${program_sources} ${example_sources})

add_library(scn_client STATIC ${sources})
target_include_directories(scn_client PUBLIC include)
target_link_libraries(scn_client PUBLIC
  scn_protocol scn_common scn::jansson scn::sodium scn::zstd scn::uv scn::sqlite Threads::Threads)

if(program_sources)
  add_executable(scenesync ${program_sources})
  target_link_libraries(scenesync PRIVATE scn_client)
  install(TARGETS scenesync)
endif()
