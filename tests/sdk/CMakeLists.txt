# Programs for tests/e2e/test_sdk.py. They see the library as an engine does.
if(TARGET scenesync::scenesync AND UNIX)
  add_executable(test-puppet puppet.c)
  target_link_libraries(test-puppet PRIVATE scenesync::scenesync)

  add_executable(test-crowd crowd.c)
  target_link_libraries(test-crowd PRIVATE scenesync::scenesync Threads::Threads)
endif()
