# Warnings, sanitizers and the definitions that every source file sees.
include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(SCN_VERSION_TEXT="${PROJECT_VERSION}")

if(WIN32)
  add_compile_definitions(WIN32_LEAN_AND_MEAN _CRT_SECURE_NO_WARNINGS __USE_MINGW_ANSI_STDIO=1)
else()
  add_compile_definitions(_GNU_SOURCE)
endif()

if(NOT MSVC)
  # MSVC has no variable-length arrays.
  add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wvla $<$<BOOL:${SCN_WERROR}>:-Werror>)
endif()
if(MINGW)
  # Its isnan and isfinite macros convert a double to float in a branch that is never taken.
  add_compile_options(-Wno-float-conversion)
endif()

if(SCN_SANITIZE)
  add_compile_options(-fsanitize=${SCN_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SCN_SANITIZE})
endif()
