scn_sources(sources hub store)
add_library(scn_server STATIC ${sources})
target_link_libraries(scn_server PUBLIC scn_protocol scn::sqlite)
