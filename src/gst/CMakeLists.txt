pkg_check_modules(GSTREAMER IMPORTED_TARGET gstreamer-base-1.0>=1.22 gstreamer-video-1.0)
if(NOT GSTREAMER_FOUND)
  message(STATUS "gpugrab: no GStreamer 1.22, so not building gpugrabsrc")
  return()
endif()

add_library(gstgpugrab MODULE caps.c element.c frames.c properties.c)
target_compile_definitions(gstgpugrab PRIVATE GG_VERSION="${PROJECT_VERSION}" PACKAGE="gpugrab")
target_link_libraries(gstgpugrab PRIVATE gpugrab PkgConfig::GSTREAMER)
set_target_properties(gstgpugrab PROPERTIES INSTALL_RPATH "$ORIGIN/.."
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/gstreamer-1.0)
install(TARGETS gstgpugrab DESTINATION ${CMAKE_INSTALL_LIBDIR}/gstreamer-1.0)

# GStreamer's CUDA library loads the driver itself, but its headers include CUDA's.
pkg_check_modules(GSTREAMER_CUDA QUIET IMPORTED_TARGET gstreamer-cuda-1.0>=1.24 gmodule-2.0)
find_path(GPUGRAB_CUDA_HEADERS cudaGL.h HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES} /usr/local/cuda/include)
if(NOT GSTREAMER_CUDA_FOUND OR NOT GPUGRAB_CUDA_HEADERS)
  message(STATUS "gpugrab: no gstreamer-cuda 1.24 with CUDA's headers, so gpugrabsrc has system memory alone")
  target_sources(gstgpugrab PRIVATE cuda-none.c)
  return()
endif()

add_library(gg_gst_cuda INTERFACE)
target_include_directories(gg_gst_cuda SYSTEM INTERFACE ${GPUGRAB_CUDA_HEADERS})
target_compile_definitions(gg_gst_cuda INTERFACE GST_USE_UNSTABLE_API
  GG_CUDA_DRIVER="$<IF:$<PLATFORM_ID:Windows>,nvcuda.dll,libcuda.so.1>")
target_link_libraries(gg_gst_cuda INTERFACE PkgConfig::GSTREAMER_CUDA)
target_sources(gstgpugrab PRIVATE cuda/buffers.c cuda/context.c)
target_link_libraries(gstgpugrab PRIVATE gg_gst_cuda)
