# Names llhttp scn::llhttp: the system's library if there is one, or else a build of its C sources,
# which deploy/install-deps puts below /usr/local on a system that has no such library.
set(SCN_LLHTTP_SOURCES "" CACHE PATH "A folder with llhttp.c, api.c, http.c and llhttp.h below it")

find_library(SCN_llhttp_LIBRARY NAMES llhttp)
if(SCN_llhttp_LIBRARY AND NOT SCN_LLHTTP_SOURCES)
  scn_dependency(llhttp llhttp.h libllhttp-dev llhttp)
  return()
endif()

function(scn_build_llhttp)
  set(only_there PATHS ${SCN_LLHTTP_SOURCES} /usr/local /usr NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  find_path(SCN_llhttp_SOURCE llhttp.c PATH_SUFFIXES share/llhttp src ${only_there})
  find_path(SCN_llhttp_INCLUDE llhttp.h PATH_SUFFIXES share/include/llhttp include ${only_there})
  if(NOT SCN_llhttp_SOURCE OR NOT SCN_llhttp_INCLUDE)
    message(FATAL_ERROR "llhttp was not found. Run deploy/install-deps, or unpack a release of "
                        "llhttp and name its folder with -DSCN_LLHTTP_SOURCES=FOLDER.")
  endif()
  add_library(scn_llhttp STATIC
    ${SCN_llhttp_SOURCE}/llhttp.c ${SCN_llhttp_SOURCE}/api.c ${SCN_llhttp_SOURCE}/http.c)
  target_include_directories(scn_llhttp SYSTEM PUBLIC ${SCN_llhttp_INCLUDE})
  target_compile_options(scn_llhttp PRIVATE -w)
  add_library(scn::llhttp ALIAS scn_llhttp)
endfunction()

scn_build_llhttp()
