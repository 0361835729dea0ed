# Programs for tests/e2e/test_sdk*.py. They see the library as an engine does.
if(TARGET scenesync::scenesync AND UNIX)
  add_executable(test-puppet puppet.c)
  target_link_libraries(test-puppet PRIVATE scenesync::scenesync)

  add_executable(test-crowd crowd.c)
  target_link_libraries(test-crowd PRIVATE scenesync::scenesync Threads::Threads)

  add_executable(test-stuck-lookup stuck_lookup.c)
  set_target_properties(test-stuck-lookup PROPERTIES ENABLE_EXPORTS ON)
  target_link_libraries(test-stuck-lookup PRIVATE scenesync::scenesync)

  add_executable(test-live-editor live_editor.cpp)
  target_compile_features(test-live-editor PRIVATE cxx_std_17)
  target_link_libraries(test-live-editor PRIVATE scenesync::scenesync scn_test_editor)
  if(TARGET example-imgui-panel)
    target_compile_definitions(test-live-editor PRIVATE WITH_PANEL)
    target_link_libraries(test-live-editor PRIVATE example-imgui-panel)
  endif()
endif()
