include(${PROJECT_SOURCE_DIR}/deploy/cmake/llhttp.cmake)

scn_sources(sources .)
add_library(scn_protocol STATIC ${sources})
target_link_libraries(scn_protocol
  PUBLIC scn_common scn::jansson scn::zstd scn::ssl scn::crypto scn::llhttp
         $<$<BOOL:${WIN32}>:crypt32 ws2_32 advapi32>)
