# Writes page.c, which has each of the page's files as an array.
file(GLOB page_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})
set(page_rows "")
foreach(path IN LISTS page_files)
  cmake_path(GET path FILENAME name)
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND page_rows "  {\"${name}\", (const unsigned char[]){${bytes}0}},\n")
endforeach()
file(CONFIGURE OUTPUT page.c @ONLY
  CONTENT "#include \"cli/view/page.h\"\n\nconst PageFile page_files[] = {\n@page_rows@  {0}};\n")
