# Each <layer>/test_<name>.c is one cmocka program, linked with the library scn_<layer> and with the
# other C files of its folder, which hold what its tests share.
foreach(layer common protocol server client)
  file(GLOB tests CONFIGURE_DEPENDS ${layer}/test_*.c)
  file(GLOB shared CONFIGURE_DEPENDS ${layer}/*.c)
  list(FILTER shared EXCLUDE REGEX "/test_[^/]*$")
  set(libraries scn_${layer} scn::cmocka)
  if(shared)
    add_library(scn_${layer}_testing STATIC ${shared})
    target_link_libraries(scn_${layer}_testing PUBLIC ${libraries})
    set(libraries scn_${layer}_testing)
  endif()
  foreach(test ${tests})
    get_filename_component(name ${test} NAME_WE)
    add_executable(${layer}_${name} ${test})
    target_link_libraries(${layer}_${name} PRIVATE ${libraries})
    add_test(NAME ${layer}_${name} COMMAND ${layer}_${name})
  endforeach()
endforeach()

target_compile_definitions(common_test_scene_samples PRIVATE
  SCN_SAMPLE_SCENES="${PROJECT_SOURCE_DIR}/../shared/scenes")
