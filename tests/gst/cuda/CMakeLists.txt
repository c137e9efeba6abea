# Part of the build; or, for newer.sh, a project that builds only the plug-in and this test, against
# the library GPUGRAB_LIBRARY.
cmake_minimum_required(VERSION 3.22)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  project(gpugrabsrc VERSION 0 LANGUAGES C)
  include(GNUInstallDirs)
  find_package(PkgConfig REQUIRED)
  add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wmissing-prototypes -Werror)
  add_library(gpugrab SHARED IMPORTED)
  set_target_properties(gpugrab PROPERTIES IMPORTED_LOCATION ${GPUGRAB_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/../../../include)
  # LD_LIBRARY_PATH leads to the newer libraries.
  set(CMAKE_SKIP_RPATH ON)
  add_subdirectory(../../../src/gst plug-in)
elseif(TARGET gg_gst_cuda)
  foreach(backend cpu cuda)
    gg_add_test(gst-cuda-memory.${backend} isolated env GST_PLUGIN_PATH=$<TARGET_FILE_DIR:gstgpugrab>
      GST_REGISTRY=${CMAKE_CURRENT_BINARY_DIR}/registry-${backend} $<TARGET_FILE:gst-cuda-memory> ${backend})
  endforeach()
else()
  gg_add_test(gst-cuda-memory sh -c "echo SKIPPED: built without the CUDA library of GStreamer 1.24 && exit 77")
  return()
endif()

pkg_check_modules(GST_APP REQUIRED IMPORTED_TARGET gstreamer-app-1.0 gstreamer-video-1.0)
add_executable(gst-cuda-memory memory.c)
target_link_libraries(gst-cuda-memory PRIVATE gg_gst_cuda PkgConfig::GST_APP)
