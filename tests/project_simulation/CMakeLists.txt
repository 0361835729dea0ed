scn_sources(sources .)
add_executable(project_simulation ${sources} ../simulation/chance.c ../simulation/disk.c)
target_link_libraries(project_simulation PRIVATE scn_server scn_client scn::sqlite)
add_test(NAME simulation_of_projects COMMAND project_simulation 1 60)
