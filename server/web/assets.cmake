# Compiles every file below page/ into `target`, with the table that assets.h declares.
function(scn_embed_web target)
  set(folder ${PROJECT_SOURCE_DIR}/server/web/page)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${folder}
    ${folder}/*.html ${folder}/*.css ${folder}/*.js ${folder}/*.svg)
  set(declarations "")
  set(rows "")
  foreach(file ${files})
    string(MAKE_C_IDENTIFIER "scn_web_${file}" symbol)
    scn_embed(${target} ${symbol} ${folder}/${file})
    string(APPEND declarations
      "extern const unsigned char ${symbol}[];\nextern const size_t ${symbol}_size;\n")
    string(APPEND rows "    {\"/${file}\", ${symbol}, &${symbol}_size},\n")
  endforeach()
  set(table ${CMAKE_CURRENT_BINARY_DIR}/embedded/scn_web_files.c)
  file(GENERATE OUTPUT ${table} CONTENT "#include \"server/web/assets.h\"
${declarations}
const scn_web_file scn_web_files[] = {
${rows}    {NULL, NULL, NULL},
};
")
  target_sources(${target} PRIVATE ${table})
endfunction()
