function(gg_sources_in result)
  list(TRANSFORM ARGN APPEND "/*.c")
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

add_library(gg_private INTERFACE)
target_include_directories(gg_private INTERFACE . ../include ../kernels)
target_compile_definitions(gg_private INTERFACE _GNU_SOURCE G_LOG_DOMAIN="gpugrab"
  GG_VERSION="${PROJECT_VERSION}" GG_HAS_CUDA=$<BOOL:${GPUGRAB_HAS_CUDA}>)
target_link_libraries(gg_private INTERFACE PkgConfig::GPUGRAB_GIO m)

# Image files, compression and the reading of text, which the command line needs as well as the library.
gg_sources_in(image_sources image)
set(codec_sources record/columns.c record/compression.c record/predictor.c)
set(shared_sources base/descriptors.c base/matrix.c base/messages.c base/path.c base/text.c frame/picture.c pipeline/words.c
  ${codec_sources})
add_library(gg_image OBJECT ${image_sources} ${shared_sources})
target_link_libraries(gg_image PUBLIC gg_private PkgConfig::IMAGE_FILES PkgConfig::COMPRESSION)

gg_sources_in(core_sources address backend base camera control diagnose engine flat frame genicam gentl gige memory pipeline
  record rig sim simulator source stage stream transport twin)
list(TRANSFORM shared_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
list(REMOVE_ITEM core_sources ${shared_sources})
list(FILTER core_sources EXCLUDE REGEX "/backend/(cuda|cuda-survey|no-cuda)\\.c$")
add_library(gg_core OBJECT ${core_sources})
target_link_libraries(gg_core PUBLIC gg_image PkgConfig::ARAVIS PkgConfig::XML PkgConfig::YAML ${CMAKE_DL_LIBS})
if(GPUGRAB_HAS_CUDA)
  target_sources(gg_core PRIVATE backend/cuda.c backend/cuda-survey.c)
  target_link_libraries(gg_core PUBLIC gg_kernels)
else()
  target_sources(gg_core PRIVATE backend/no-cuda.c)
endif()
if(NOT GPUGRAB_SANITIZE)
  set_source_files_properties(backend/cpu-kernels.c PROPERTIES
    COMPILE_OPTIONS "-O3;-g1;-fno-trapping-math;-fno-math-errno;-ffp-contract=off")
  set_source_files_properties(${codec_sources} PROPERTIES COMPILE_OPTIONS "-O3;-g1")
endif()

add_library(gpugrab SHARED)
add_library(gpugrab::gpugrab ALIAS gpugrab)
target_link_libraries(gpugrab PRIVATE gg_core gg_image PUBLIC PkgConfig::GPUGRAB_GIO)
target_include_directories(gpugrab INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# Clean-up threads may still run the library's code when a host program unloads it.
target_link_options(gpugrab PRIVATE LINKER:-z,nodelete LINKER:--as-needed
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/gpugrab.map)
set_target_properties(gpugrab PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 LINKER_LANGUAGE C
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

gg_sources_in(cli_sources cli cli/bench cli/export)
list(FILTER cli_sources EXCLUDE REGEX "/(bare|load|npp|video)-[a-z]+\\.c$")
add_executable(gg_cli ${cli_sources})
target_link_libraries(gg_cli PRIVATE gpugrab gg_image PkgConfig::JSON PkgConfig::ARAVIS ${CMAKE_DL_LIBS})
set_target_properties(gg_cli PROPERTIES LINKER_LANGUAGE C)
if(GPUGRAB_HAS_CUDA)
  # Only NPP's headers: the benchmark loads its libraries if they are there.
  find_path(GPUGRAB_NPP_HEADERS nppi.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  target_sources(gg_cli PRIVATE cli/bench/bare-cuda.c cli/bench/load-cuda.c)
  target_link_libraries(gg_cli PRIVATE gg_kernels)
  if(GPUGRAB_NPP_HEADERS)
    target_sources(gg_cli PRIVATE cli/bench/npp-chains.c)
    target_include_directories(gg_cli SYSTEM PRIVATE ${GPUGRAB_NPP_HEADERS})
  else()
    target_sources(gg_cli PRIVATE cli/bench/npp-none.c)
  endif()
else()
  target_sources(gg_cli PRIVATE cli/bench/bare-none.c)
endif()
if(GPUGRAB_GSTREAMER)
  pkg_check_modules(VIDEO IMPORTED_TARGET gstreamer-app-1.0>=1.22 gstreamer-video-1.0)
endif()
if(GPUGRAB_GSTREAMER AND VIDEO_FOUND)
  target_sources(gg_cli PRIVATE cli/export/video-gstreamer.c)
  target_link_libraries(gg_cli PRIVATE PkgConfig::VIDEO)
else()
  target_sources(gg_cli PRIVATE cli/export/video-none.c)
endif()
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(gg_cli PROPERTIES OUTPUT_NAME gpugrab INSTALL_RPATH "$ORIGIN/${bin_to_lib}"
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gpugrab)
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(gpugrab.pc.in gpugrab.pc @ONLY)
write_basic_package_version_file(gpugrab-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS gpugrab EXPORT gpugrab-targets)
install(TARGETS gg_cli)
install(DIRECTORY ../include/gpugrab TYPE INCLUDE)
install(EXPORT gpugrab-targets NAMESPACE gpugrab:: DESTINATION ${package_dir})
install(FILES gpugrab-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/gpugrab-config-version.cmake
  DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gpugrab.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
