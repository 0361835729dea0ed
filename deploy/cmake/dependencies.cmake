# Finds each library and names it scn::<name>.
find_package(Threads REQUIRED)

if(SCN_STATIC)
  set(CMAKE_FIND_LIBRARY_SUFFIXES ${CMAKE_STATIC_LIBRARY_SUFFIX})
  string(APPEND CMAKE_EXE_LINKER_FLAGS " -static")
  string(APPEND CMAKE_C_STANDARD_LIBRARIES " -lm")
endif()

function(scn_dependency name header package)
  find_path(SCN_${name}_INCLUDE ${header})
  find_library(SCN_${name}_LIBRARY NAMES ${ARGN})
  if(NOT SCN_${name}_INCLUDE OR NOT SCN_${name}_LIBRARY)
    message(FATAL_ERROR "${name} was not found. Install ${package}, or run deploy/install-deps.")
  endif()
  add_library(scn::${name} UNKNOWN IMPORTED)
  set_target_properties(scn::${name} PROPERTIES
    IMPORTED_LOCATION ${SCN_${name}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${SCN_${name}_INCLUDE})
endfunction()

scn_dependency(yaml yaml.h libyaml-dev yaml)
scn_dependency(sodium sodium.h libsodium-dev sodium libsodium)
scn_dependency(jansson jansson.h libjansson-dev jansson)
scn_dependency(zstd zstd.h libzstd-dev zstd)
scn_dependency(ssl openssl/ssl.h libssl-dev ssl libssl)
scn_dependency(crypto openssl/evp.h libssl-dev crypto libcrypto)
scn_dependency(uv uv.h libuv1-dev uv uv_a)
scn_dependency(sqlite sqlite3.h libsqlite3-dev sqlite3)
