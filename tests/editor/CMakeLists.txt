scn_dependency(yaml_cpp yaml-cpp/yaml.h libyaml-cpp-dev yaml-cpp)

add_library(scn_test_editor STATIC components.cpp editor.cpp motion.cpp registry.cpp scripts.cpp)
# yaml-cpp's headers take longer to compile than all of these.
set_target_properties(scn_test_editor PROPERTIES UNITY_BUILD ON)
target_compile_features(scn_test_editor PRIVATE cxx_std_17)
# The editor is not what is under test, and sanitizers would triple the time that it takes to build.
if(SCN_SANITIZE)
  target_compile_options(scn_test_editor PRIVATE -fno-sanitize=all)
endif()
target_link_libraries(scn_test_editor PRIVATE scn::yaml_cpp)

add_executable(test-editor main.c)
target_link_libraries(test-editor PRIVATE scn_test_editor)

add_executable(test_three_editors test_three_editors.c)
target_link_libraries(test_three_editors PRIVATE scn_client scn_test_editor scn::cmocka)
add_test(NAME test_three_editors COMMAND test_three_editors)

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_library(interfere MODULE interfere.c power.c)
  set_target_properties(interfere PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  target_compile_options(interfere PRIVATE -fno-sanitize=all)
  target_link_options(interfere PRIVATE -fno-sanitize=all)
  target_link_libraries(interfere PRIVATE ${CMAKE_DL_LIBS})
endif()
