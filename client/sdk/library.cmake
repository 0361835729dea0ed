# libscenesync, shared and static, with its CMake package, its pkg-config file and its examples.
include(CMakePackageConfigHelpers)

set(static_libraries uv sqlite3 jansson zstd ssl crypto yaml sodium pthread m)
if(NOT TARGET scn_llhttp)
  list(PREPEND static_libraries llhttp)
endif()

add_library(scenesync_shared SHARED $<TARGET_OBJECTS:scn_sdk>)
add_library(scenesync::scenesync ALIAS scenesync_shared)
target_link_libraries(scenesync_shared PRIVATE scn_client)
target_include_directories(scenesync_shared INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(scenesync_shared PROPERTIES
  OUTPUT_NAME scenesync EXPORT_NAME scenesync VERSION ${PROJECT_VERSION} SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(MSVC)
  # Keeps its debugging symbols apart from those of the program.
  set_target_properties(scenesync_shared PROPERTIES OUTPUT_NAME libscenesync)
endif()

if(UNIX AND NOT APPLE)
  # A name lookup may outlast its level, so the code that it runs must stay loaded.
  target_link_options(scenesync_shared PRIVATE
    LINKER:--exclude-libs,ALL LINKER:--gc-sections LINKER:-z,nodelete)

  # An archive knows nothing of visibility, so the static library is linked into one object whose
  # hidden symbols are then made local.
  set(archive_files $<TARGET_FILE:scn_client> $<TARGET_FILE:scn_protocol> $<TARGET_FILE:scn_system>
    $<TARGET_FILE:scn_common>)
  if(TARGET scn_llhttp)
    list(APPEND archive_files $<TARGET_FILE:scn_llhttp>)
    target_compile_options(scn_llhttp PRIVATE -ffunction-sections) # drops its debugging output
  endif()
  set(object ${CMAKE_CURRENT_BINARY_DIR}/scenesync.o)
  add_custom_command(OUTPUT ${object} DEPENDS $<TARGET_OBJECTS:scn_sdk> ${archive_files}
    COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -o ${object} $<TARGET_OBJECTS:scn_sdk> ${archive_files}
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${object}
    COMMAND_EXPAND_LISTS VERBATIM)
  add_library(scenesync_static STATIC ${object})
  add_library(scenesync::static ALIAS scenesync_static)
  target_link_libraries(scenesync_static INTERFACE ${static_libraries})
  target_include_directories(scenesync_static INTERFACE
    $<TARGET_PROPERTY:scenesync_shared,INTERFACE_INCLUDE_DIRECTORIES>)
  set_target_properties(scenesync_static PROPERTIES
    OUTPUT_NAME scenesync EXPORT_NAME static LINKER_LANGUAGE C
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  install(TARGETS scenesync_static EXPORT scenesync COMPONENT sdk)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/scenesync)
install(TARGETS scenesync_shared EXPORT scenesync
  RUNTIME COMPONENT sdk LIBRARY COMPONENT sdk ARCHIVE COMPONENT sdk)
install(DIRECTORY include/scenesync TYPE INCLUDE COMPONENT sdk)
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DATADIR}/scenesync COMPONENT sdk)
install(EXPORT scenesync NAMESPACE scenesync:: FILE scenesyncConfig.cmake
  DESTINATION ${package_folder} COMPONENT sdk)
write_basic_package_version_file(scenesyncConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/scenesyncConfigVersion.cmake
  DESTINATION ${package_folder} COMPONENT sdk)

# The paths are relative to the file, so that it is right under any prefix.
file(RELATIVE_PATH include_from_pkgconfig
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN static_libraries " -l" private_libraries)
configure_file(sdk/scenesync.pc.in scenesync.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/scenesync.pc
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT sdk)

if(SCN_TESTS)
  add_subdirectory(examples)
endif()
