# Copy this folder anywhere, and build it against the installed library:
#     cmake -S . -B build && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(scenesync_examples C)

if(NOT TARGET scenesync::scenesync)
  find_package(scenesync 0.1 REQUIRED)
endif()

add_executable(example-join join.c)
target_link_libraries(example-join PRIVATE scenesync::scenesync)

add_executable(example-scatter scatter.c)
target_link_libraries(example-scatter PRIVATE scenesync::scenesync)

find_package(EnTT CONFIG QUIET)
if(EnTT_FOUND)
  enable_language(CXX)
  add_executable(example-entt entt/adapter.cpp entt/components.cpp entt/main.cpp)
  set_target_properties(example-entt PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
  target_link_libraries(example-entt PRIVATE scenesync::scenesync EnTT::EnTT)
else()
  message(STATUS "EnTT was not found, so its example is left out")
endif()

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(imgui QUIET IMPORTED_TARGET imgui)
endif()
if(imgui_FOUND)
  enable_language(CXX)
  add_library(example-imgui-panel STATIC imgui/team_panel.cpp)
  target_compile_features(example-imgui-panel PUBLIC cxx_std_17)
  target_include_directories(example-imgui-panel PUBLIC imgui)
  target_link_libraries(example-imgui-panel PUBLIC scenesync::scenesync PkgConfig::imgui)
else()
  message(STATUS "Dear ImGui was not found, so its example is left out")
endif()
