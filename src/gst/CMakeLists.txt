pkg_check_modules(GSTREAMER IMPORTED_TARGET gstreamer-base-1.0>=1.22 gstreamer-video-1.0)
if(NOT GSTREAMER_FOUND)
  message(STATUS "gpugrab: no GStreamer 1.22, so not building gpugrabsrc")
  return()
endif()

add_library(gstgpugrab MODULE element.c frames.c properties.c)
target_compile_definitions(gstgpugrab PRIVATE GG_VERSION="${PROJECT_VERSION}" PACKAGE="gpugrab")
target_link_libraries(gstgpugrab PRIVATE gpugrab PkgConfig::GSTREAMER)
set_target_properties(gstgpugrab PROPERTIES INSTALL_RPATH "$ORIGIN/.."
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/gstreamer-1.0)
install(TARGETS gstgpugrab DESTINATION ${CMAKE_INSTALL_LIBDIR}/gstreamer-1.0)
