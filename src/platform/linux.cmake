# What the build does differently for Linux.
set(platform linux)
set(platform_definitions _GNU_SOURCE)
set(platform_libraries ${CMAKE_DL_LIBS})
set(platform_has_bench_and_view ON)
set(python_module_suffix .abi3.so)

function(gg_set_up_library target)
  # Clean-up threads may still run the library's code when a host program unloads it.
  target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:--as-needed
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/gpugrab.map)
  set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
    LINK_DEPENDS ${PROJECT_SOURCE_DIR}/src/gpugrab.map)
endfunction()

macro(gg_set_up_package)
  install(FILES src/cli/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME gpugrab)
  if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(OUTPUT gpugrab.1 DEPENDS gg_cli src/cli/manual-page.cmake VERBATIM COMMAND ${CMAKE_COMMAND}
      -DGPUGRAB=$<TARGET_FILE:gg_cli> -DPAGE=gpugrab.1 -P ${PROJECT_SOURCE_DIR}/src/cli/manual-page.cmake)
    add_custom_target(gg_manual_page ALL DEPENDS gpugrab.1)
    install(FILES ${PROJECT_BINARY_DIR}/gpugrab.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  endif()

  set(CPACK_GENERATOR DEB)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libs)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  # What the headers and the CMake package need; the libraries are found from the binaries.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libglib2.0-dev, pkg-config")
endmacro()

# Finds the toolkit. If there is one, it sets GPUGRAB_HAS_CUDA and makes the target gg_cudart.
macro(gg_find_cuda)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    gg_choose_architectures(${CMAKE_CUDA_COMPILER})
    enable_language(CUDA)
  endif()
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
    find_package(CUDAToolkit REQUIRED)
    set(GPUGRAB_HAS_CUDA ON)
    set(GPUGRAB_NVCC ${CMAKE_CUDA_COMPILER})
    # Earlier runtimes have no cudaLibraryLoadData.
    if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.8)
      set(GPUGRAB_LOAD_KERNELS OFF)
    endif()
    add_library(gg_cudart INTERFACE)
    target_link_libraries(gg_cudart INTERFACE CUDA::cudart_static)
  endif()
endmacro()
