function(gg_sources_in result)
  list(TRANSFORM ARGN APPEND "/*.c")
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

add_library(gg_private INTERFACE)
target_include_directories(gg_private INTERFACE . ../include ../kernels)
target_compile_definitions(gg_private INTERFACE ${platform_definitions} G_LOG_DOMAIN="gpugrab"
  GG_VERSION="${PROJECT_VERSION}" GG_HAS_CUDA=$<BOOL:${GPUGRAB_HAS_CUDA}>)
target_link_libraries(gg_private INTERFACE PkgConfig::GPUGRAB_GIO m ${platform_libraries})

# Reading GLib's headers is most of the work of compiling a file. A file with options of its own
# cannot use them precompiled.
function(gg_set_own_options options)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "${options}" SKIP_PRECOMPILE_HEADERS ON)
endfunction()

# The system, image files, compression and the reading of text, which the command line needs as well as the library.
gg_sources_in(image_sources image)
set(codec_sources record/columns.c record/compression.c record/predictor.c)
set(shared_sources base/descriptors.c base/matrix.c base/messages.c base/path.c base/text.c frame/picture.c pipeline/words.c
  platform/${platform}/files.c platform/${platform}/system.c ${codec_sources})
add_library(gg_image OBJECT ${image_sources} ${shared_sources})
target_link_libraries(gg_image PUBLIC gg_private PkgConfig::IMAGE_FILES PkgConfig::COMPRESSION)
target_precompile_headers(gg_image PRIVATE <gio/gio.h>)

gg_sources_in(core_sources address backend backend/cpu base camera control diagnose diagnose/${platform} engine flat frame
  genicam gentl gige memory pipeline platform/${platform} record rig sim simulator source stage stream transport
  transport/${platform} twin)
list(TRANSFORM shared_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
list(REMOVE_ITEM core_sources ${shared_sources})
list(FILTER core_sources EXCLUDE REGEX "/(backend/(cuda|cuda-survey|no-cuda|cpu/variant-avx2)|console)\\.c$")
add_library(gg_core OBJECT ${core_sources})
target_link_libraries(gg_core PUBLIC gg_image PkgConfig::ARAVIS PkgConfig::XML PkgConfig::YAML)
target_precompile_headers(gg_core PRIVATE <gio/gio.h>)
if(GPUGRAB_HAS_CUDA)
  target_sources(gg_core PRIVATE backend/cuda.c backend/cuda-survey.c)
  target_link_libraries(gg_core PUBLIC gg_kernels)
else()
  target_sources(gg_core PRIVATE backend/no-cuda.c)
endif()
if(NOT GPUGRAB_SANITIZE)
  gg_set_own_options("-O3;-g1" ${codec_sources})
endif()

# The CPU's pixel code is compiled once for each instruction set, and optimised in every build.
string(COMPARE NOTEQUAL "${GPUGRAB_SANITIZE}" "" is_sanitized)
set(pixel_options $<IF:${is_sanitized},-O1,-O3> -g1 -fno-trapping-math -fno-math-errno -ffp-contract=fast)
gg_set_own_options("${pixel_options}" backend/cpu/variant-baseline.c)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  target_sources(gg_core PRIVATE backend/cpu/variant-avx2.c)
  gg_set_own_options("${pixel_options};-mavx2;-mfma;-mf16c;${platform_avx_options}" backend/cpu/variant-avx2.c)
  set_source_files_properties(backend/cpu/runner.c PROPERTIES COMPILE_DEFINITIONS GG_HAS_AVX2)
endif()

# A compiler cache cannot see into the assembler's file, so its hash is part of the command.
set(network ${PROJECT_SOURCE_DIR}/kernels/network.bin)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${network})
file(SHA256 ${network} network_hash)
gg_set_own_options(-fno-lto backend/network.c)
set_source_files_properties(backend/network.c PROPERTIES OBJECT_DEPENDS ${network}
  COMPILE_DEFINITIONS "GG_NETWORK_PATH=\"${network}\";GG_NETWORK_HASH=\"${network_hash}\"")

add_library(gpugrab SHARED)
add_library(gpugrab::gpugrab ALIAS gpugrab)
target_link_libraries(gpugrab PRIVATE gg_core gg_image PUBLIC PkgConfig::GPUGRAB_GIO)
target_include_directories(gpugrab INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
gg_set_up_library(gpugrab)
set_target_properties(gpugrab PROPERTIES LINKER_LANGUAGE C
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

gg_sources_in(cli_sources cli cli/calibrate cli/export)
list(FILTER cli_sources EXCLUDE REGEX "/(bench|video|view)-[a-z-]+\\.c$")
add_executable(gg_cli ${cli_sources} platform/${platform}/console.c)
target_link_libraries(gg_cli PRIVATE gpugrab gg_image PkgConfig::JSON PkgConfig::ARAVIS)
target_precompile_headers(gg_cli PRIVATE <gio/gio.h>)
set_target_properties(gg_cli PROPERTIES LINKER_LANGUAGE C)
if(platform_has_bench_and_view)
  include(cli/view/view.cmake)
  include(cli/bench/bench.cmake)
else()
  target_sources(gg_cli PRIVATE cli/bench-and-view-none.c)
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
