scn_sources(sources .)
add_executable(simulation ${sources})
target_link_libraries(simulation PRIVATE scn_server scn_client scn::sqlite)
add_test(NAME simulation COMMAND simulation --seconds 60)
