# test_formats.py runs it on the backup and the working copy in each archive.
add_executable(upgrade_power_cuts power_cuts.c ../simulation/chance.c ../simulation/disk.c)
target_link_libraries(upgrade_power_cuts PRIVATE scn_server scn_client)
