scn_sources(sources .)
add_executable(simulation ${sources})
target_link_libraries(simulation PRIVATE scn_server scn_client scn::sqlite)
add_test(NAME simulation COMMAND simulation --seconds 30)
# Restored, and then trimmed past the fork.
add_test(NAME simulation_hidden_fork COMMAND simulation --seed 1993)
# An edit is taken together with the delete of what has since become its entity's parent.
add_test(NAME simulation_taken_subtree COMMAND simulation --seed 32696)
# A list of conflicts arrives before the revision that opened one of them.
add_test(NAME simulation_early_list COMMAND simulation --seed 92697)
