# scn_client is every folder here but the program and the examples. The objects of sdk/ are compiled
# apart, since the installed libraries hold them and only what they need of the rest.
foreach(folder cli examples sdk)
  scn_sources(${folder}_sources ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
endforeach()
scn_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
list(REMOVE_ITEM sources ${cli_sources} ${examples_sources} ${sdk_sources})
set(libraries
  scn_protocol scn_system scn_common scn::jansson scn::sodium scn::zstd scn::uv scn::sqlite Threads::Threads)

add_library(scn_sdk OBJECT ${sdk_sources})
target_include_directories(scn_sdk PRIVATE include)
target_compile_definitions(scn_sdk PRIVATE SCN_BUILDING_LIBRARY)
target_link_libraries(scn_sdk PRIVATE ${libraries})

add_library(scn_client STATIC ${sources} $<TARGET_OBJECTS:scn_sdk>)
target_include_directories(scn_client PUBLIC include)
target_link_libraries(scn_client PUBLIC ${libraries})

add_executable(scenesync ${cli_sources})
target_link_libraries(scenesync PRIVATE scn_client)
install(TARGETS scenesync)
if(MINGW)
  enable_language(RC)
  target_sources(scenesync PRIVATE ${PROJECT_SOURCE_DIR}/deploy/windows/scenesync.rc)
endif()
if(UNIX AND NOT CMAKE_CROSSCOMPILING)
  include(cli/manual.cmake)
endif()

option(SCN_SDK "Build and install libscenesync" ON)
if(SCN_SDK AND NOT SCN_STATIC)
  include(sdk/library.cmake)
endif()
