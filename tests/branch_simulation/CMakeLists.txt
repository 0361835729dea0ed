scn_sources(sources .)
add_executable(branch_simulation ${sources} ../project_simulation/host.c
  ../project_simulation/narrate.c ../simulation/chance.c ../simulation/disk.c ../simulation/seeds.c)
target_link_libraries(branch_simulation PRIVATE scn_server scn_client scn::sqlite)
add_test(NAME simulation_of_branches COMMAND branch_simulation --seeds 12)
# A merge that made no revision is the only base that a trim keeps, and lost merges follow it.
add_test(NAME simulation_of_branches_trimmed_base COMMAND branch_simulation --seed 1025)
