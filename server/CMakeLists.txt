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
