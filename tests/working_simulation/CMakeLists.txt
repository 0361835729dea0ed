scn_sources(sources .)
# git.c takes the place of client/git/repository.c, which the linker then leaves in its archive.
add_executable(working_simulation ${sources}
  ../simulation/chance.c ../simulation/disk.c ../simulation/seeds.c)
target_link_libraries(working_simulation PRIVATE scn_server scn_client scn::sqlite)
add_test(NAME simulation_of_working_copies COMMAND working_simulation --seeds 20)
