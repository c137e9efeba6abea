# The package is laid out under python/ in the build folder, where it can be imported as it is.
set(package ${PROJECT_BINARY_DIR}/python/gpugrab)
if(CMAKE_CROSSCOMPILING AND WIN32)
  set(GPUGRAB_WINDOWS_PYTHON "" CACHE PATH "The folder of a Python for Windows, with include/ and libs/")
  find_program(Python_EXECUTABLE python3 REQUIRED)
  add_library(gg_python MODULE dlpack.c)
  target_include_directories(gg_python SYSTEM PRIVATE ${GPUGRAB_WINDOWS_PYTHON}/include)
  target_compile_definitions(gg_python PRIVATE MS_WIN64)
  target_link_libraries(gg_python PRIVATE ${GPUGRAB_WINDOWS_PYTHON}/libs/python3.lib)
else()
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
  Python_add_library(gg_python MODULE dlpack.c)
endif()
target_compile_definitions(gg_python PRIVATE Py_LIMITED_API=0x030A0000)
target_link_libraries(gg_python PRIVATE gpugrab)
set_target_properties(gg_python PROPERTIES PREFIX "" OUTPUT_NAME _dlpack SUFFIX ${python_module_suffix}
  LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN)

file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/gpugrab/*.h)
add_custom_command(OUTPUT ${package}/prototypes.json DEPENDS list_prototypes.py ${headers}
  COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/list_prototypes.py
          ${package}/prototypes.json ${headers})
target_sources(gg_python PRIVATE ${package}/prototypes.json)

file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS gpugrab/*.py gpugrab/*.pyi gpugrab/py.typed)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC COPY_ON_ERROR)
endforeach()

if(SKBUILD)
  # A wheel holds no links, so the library's one file has its soname.
  set_property(TARGET gpugrab PROPERTY VERSION 0)
  install(TARGETS gpugrab gg_python LIBRARY DESTINATION gpugrab COMPONENT python NAMELINK_SKIP)
  install(FILES ${package}/prototypes.json DESTINATION gpugrab COMPONENT python)
elseif(WIN32)
  install(TARGETS gg_python DESTINATION python/gpugrab)
  install(FILES ${modules} ${package}/prototypes.json DESTINATION python/gpugrab)
endif()
