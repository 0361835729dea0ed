# Names llhttp scn::llhttp: the system's library if there is one, or else a build of the C sources
# that Debian and Ubuntu ship in node-llhttp. Installing that package would bring Node.js with it,
# so when it is absent it is only unpacked, into the build folder.
set(SCN_LLHTTP_SOURCES "" CACHE PATH "A folder with llhttp.c, api.c, http.c and llhttp.h below it")

find_library(SCN_llhttp_LIBRARY NAMES llhttp)
if(SCN_llhttp_LIBRARY AND NOT SCN_LLHTTP_SOURCES)
  scn_dependency(llhttp llhttp.h libllhttp-dev llhttp)
  return()
endif()

function(scn_unpack_llhttp folder)
  file(MAKE_DIRECTORY ${folder}/lists/partial)
  set(quietly WORKING_DIRECTORY ${folder} OUTPUT_QUIET ERROR_QUIET)
  execute_process(COMMAND apt-get download node-llhttp ${quietly} RESULT_VARIABLE failed)
  if(failed)
    # The system's package lists are missing or stale. Fetching our own needs no privilege.
    set(apt apt-get -o Dir::State::lists=${folder}/lists -o Dir::Cache=${folder})
    execute_process(COMMAND ${apt} update ${quietly})
    execute_process(COMMAND ${apt} download node-llhttp ${quietly})
  endif()
  file(GLOB package ${folder}/*.deb)
  if(package)
    execute_process(COMMAND dpkg-deb -x ${package} . ${quietly})
    file(REMOVE ${package})
  endif()
  file(REMOVE_RECURSE ${folder}/lists)
endfunction()

function(scn_build_llhttp)
  set(unpacked ${PROJECT_BINARY_DIR}/llhttp)
  set(roots ${SCN_LLHTTP_SOURCES} /usr/local /usr ${unpacked}/usr)
  set(only_there PATHS ${roots} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  set(find_sources SCN_llhttp_SOURCE llhttp.c PATH_SUFFIXES share/llhttp src ${only_there})
  find_path(${find_sources})
  if(NOT SCN_llhttp_SOURCE)
    scn_unpack_llhttp(${unpacked})
    find_path(${find_sources})
  endif()
  find_path(SCN_llhttp_INCLUDE llhttp.h PATH_SUFFIXES share/include/llhttp include ${only_there})
  if(NOT SCN_llhttp_SOURCE OR NOT SCN_llhttp_INCLUDE)
    message(FATAL_ERROR "llhttp was not found. Install libllhttp-dev or node-llhttp, or unpack a "
                        "release of llhttp and name its folder with -DSCN_LLHTTP_SOURCES=FOLDER.")
  endif()
  add_library(scn_llhttp STATIC
    ${SCN_llhttp_SOURCE}/llhttp.c ${SCN_llhttp_SOURCE}/api.c ${SCN_llhttp_SOURCE}/http.c)
  target_include_directories(scn_llhttp SYSTEM PUBLIC ${SCN_llhttp_INCLUDE})
  target_compile_options(scn_llhttp PRIVATE -w)
  add_library(scn::llhttp ALIAS scn_llhttp)
endfunction()

scn_build_llhttp()
