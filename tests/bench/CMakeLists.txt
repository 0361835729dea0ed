# The benchmark's own programs. They use Linux's calls, as the benchmark reads /proc anyway.
add_executable(bench-load load.c thin_client.c)
target_link_libraries(bench-load PRIVATE scn_protocol)

add_executable(bench-join join.c)
target_link_libraries(bench-join PRIVATE scn_client)

add_library(bench-slow-disk MODULE slow_disk.c)
set_target_properties(bench-slow-disk PROPERTIES
  PREFIX "" C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_executable(bench-frame frame.c)
target_link_libraries(bench-frame PRIVATE scn_client)
