scn_sources(system_sources ${CMAKE_CURRENT_SOURCE_DIR}/system)
scn_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
list(REMOVE_ITEM sources ${system_sources})
add_library(scn_common STATIC ${sources})
scn_embed(scn_common scn_hazel_schema schema/hazel.yaml)
scn_embed(scn_common scn_hazel_habits schema/hazel_habits.yaml)
scn_embed(scn_common scn_generic_schema schema/generic.yaml)
target_link_libraries(scn_common PUBLIC scn::yaml scn::sodium Threads::Threads
  $<$<NOT:$<BOOL:${MSVC}>>:m>)

# A library of its own, so that protocol/ and the rest of common/ cannot come to need a disk.
add_library(scn_system STATIC ${system_sources})
target_link_libraries(scn_system PUBLIC scn_common scn::sqlite scn::uv)
