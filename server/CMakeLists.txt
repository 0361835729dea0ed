# What the server decides and stores, with no event loop, so that a simulation can run it.
scn_sources(sources hub store)
add_library(scn_server STATIC ${sources})
target_link_libraries(scn_server PUBLIC scn_protocol scn_system)

include(web/assets.cmake)
scn_sources(sources daemon web)
add_executable(scenesyncd ${sources})
scn_embed_web(scenesyncd)
target_link_libraries(scenesyncd PRIVATE scn_server scn::uv Threads::Threads)
install(TARGETS scenesyncd)

# An edit passes through many small functions, so the server gains from being optimised as a whole.
# It has its own objects for that, since the libraries' also go into the installed libscenesync.
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  scn_sources(sources hub store ${PROJECT_SOURCE_DIR}/protocol ${PROJECT_SOURCE_DIR}/common)
  target_sources(scenesyncd PRIVATE ${sources})
  set_target_properties(scenesyncd PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
endif()
