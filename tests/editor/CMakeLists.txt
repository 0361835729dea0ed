scn_dependency(yaml_cpp yaml-cpp/yaml.h libyaml-cpp-dev yaml-cpp)

add_library(scn_test_editor STATIC editor.cpp)
target_compile_features(scn_test_editor PRIVATE cxx_std_17)
# The editor is not what is under test, and sanitizers would triple the time that it takes to build.
if(SCN_SANITIZE)
  target_compile_options(scn_test_editor PRIVATE -fno-sanitize=all)
endif()
target_link_libraries(scn_test_editor PRIVATE scn::yaml_cpp)

add_executable(test-editor main.c)
target_link_libraries(test-editor PRIVATE scn_test_editor)
