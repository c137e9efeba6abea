# Built without the tests too, for the benchmark's gentl row. It is never installed.
add_library(gg_producer_parts STATIC $<TARGET_OBJECTS:gg_core> $<TARGET_OBJECTS:gg_image>)
set_target_properties(gg_producer_parts PROPERTIES LINKER_LANGUAGE C)

add_library(gg_test_producer MODULE buffers.c modules.c ports.c stream.c)
target_include_directories(gg_test_producer PRIVATE ../..)
# The standard fixes each function's parameters.
target_compile_options(gg_test_producer PRIVATE -Wno-unused-parameter)
target_link_libraries(gg_test_producer PRIVATE gg_producer_parts gg_private PkgConfig::IMAGE_FILES)
set_target_properties(gg_test_producer PROPERTIES PREFIX "" OUTPUT_NAME test-producer SUFFIX .cti
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
