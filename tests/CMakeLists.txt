enable_language(CXX)
scn_dependency(cmocka cmocka.h libcmocka-dev cmocka)

# Each folder that has something to compile brings its own CMakeLists.txt.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
