# What the build does differently for Windows, with MinGW-w64.
set(platform windows)
# GCC cannot align the stack to 32 bytes here, but spills vectors as if it had.
set(platform_avx_options -Wa,-muse-unaligned-vector-move)
set(platform_definitions _WIN32_WINNT=0x0A00 _FILE_OFFSET_BITS=64)
set(platform_libraries ws2_32 iphlpapi)
set(python_module_suffix .pyd)
set(GPUGRAB_LOAD_KERNELS ON)

# Programs find their DLLs beside them.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

function(gg_set_up_library target)
  file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/gpugrab/*.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
  foreach(header IN LISTS headers)
    file(READ ${header} text)
    string(REGEX MATCHALL "\n(GG_API|int) [^;(]*gg_[a-z0-9_]+" declarations "${text}")
    list(TRANSFORM declarations REPLACE ".*[ *\n](gg_[a-z0-9_]+)$" "\\1")
    list(APPEND exports ${declarations})
  endforeach()
  list(JOIN exports "\n" exports)
  file(CONFIGURE OUTPUT gpugrab.def CONTENT "LIBRARY gpugrab.dll\nEXPORTS\n${exports}\n")
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/gpugrab.def)
  set_target_properties(${target} PROPERTIES PREFIX "")

  # Microsoft's linker mishandles the import library that GNU's makes.
  find_program(GPUGRAB_DLLTOOL llvm-dlltool)
  if(GPUGRAB_DLLTOOL)
    add_custom_command(TARGET ${target} POST_BUILD
      COMMAND ${GPUGRAB_DLLTOOL} -m i386:x86-64 -d gpugrab.def -l ${PROJECT_BINARY_DIR}/gpugrab.lib)
    install(FILES ${PROJECT_BINARY_DIR}/gpugrab.lib TYPE LIB)
  else()
    message(STATUS "gpugrab: no llvm-dlltool, so making no import library for MSVC")
  endif()
endfunction()

# One zip that needs nothing else: with the DLLs, their licences, and GLib's headers.
macro(gg_set_up_package)
  set(CPACK_GENERATOR ZIP)
  set(CPACK_SYSTEM_NAME win64)
  cmake_path(GET GPUGRAB_GIO_LIBRARY_DIRS PARENT_PATH dependencies)
  set(GPUGRAB_LICENCES ${dependencies}/share/licenses CACHE PATH "The licences of the DLLs in the zip")
  install(DIRECTORY ${GPUGRAB_LICENCES}/ DESTINATION licences)
  install(DIRECTORY ${dependencies}/include/glib-2.0/ TYPE INCLUDE)
  install(FILES ${dependencies}/lib/glib-2.0/include/glibconfig.h TYPE INCLUDE)
  install(FILES README.md TYPE DOC)
  install(DIRECTORY docs TYPE DOC)
  install(CODE "
    set(CMAKE_GET_RUNTIME_DEPENDENCIES_PLATFORM windows+pe)
    set(CMAKE_GET_RUNTIME_DEPENDENCIES_TOOL objdump)
    set(CMAKE_GET_RUNTIME_DEPENDENCIES_COMMAND [[${CMAKE_OBJDUMP}]])
    file(GET_RUNTIME_DEPENDENCIES EXECUTABLES $<TARGET_FILE:gg_cli> LIBRARIES $<TARGET_FILE:gpugrab>
      DIRECTORIES [[${dependencies}/bin]] [[${GPUGRAB_CUDART_DIR}]]
      PRE_EXCLUDE_REGEXES ^api-ms- ^ext-ms- ^ucrtbase ^gpugrab POST_EXCLUDE_REGEXES [Ss]ystem32
      RESOLVED_DEPENDENCIES_VAR dlls UNRESOLVED_DEPENDENCIES_VAR of_windows)
    file(INSTALL \${dlls} DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_BINDIR}\")")
endmacro()

# nvcc makes only the fat binaries, so Linux's will do. MinGW cannot link cudart.lib, but can the DLL.
macro(gg_find_cuda)
  set(GPUGRAB_CUDART $ENV{CUDA_PATH} CACHE PATH "The folder with bin/ and include/ of CUDA's runtime for Windows")
  find_program(GPUGRAB_NVCC nvcc HINTS ${GPUGRAB_CUDART}/bin)
  if(GPUGRAB_CUDART)
    file(GLOB_RECURSE cudart ${GPUGRAB_CUDART}/bin/cudart64_*.dll)
  endif()
  if(GPUGRAB_NVCC AND cudart)
    # On Windows itself, nvcc preprocesses with MSVC's cl.exe, even for a fat binary.
    file(TOUCH ${PROJECT_BINARY_DIR}/empty.cu)
    execute_process(COMMAND ${GPUGRAB_NVCC} -fatbin empty.cu WORKING_DIRECTORY ${PROJECT_BINARY_DIR}
      RESULT_VARIABLE nvcc_status OUTPUT_VARIABLE nvcc_says ERROR_VARIABLE nvcc_says)
    if(NOT nvcc_status EQUAL 0)
      message(WARNING "nvcc cannot compile here, so there will be no CUDA backend; see docs/windows.md. ${nvcc_says}")
      unset(cudart)
    endif()
  endif()
  if(GPUGRAB_NVCC AND cudart)
    gg_choose_architectures(${GPUGRAB_NVCC})
    set(GPUGRAB_HAS_CUDA ON)
    cmake_path(GET cudart PARENT_PATH GPUGRAB_CUDART_DIR)
    add_library(gg_cudart INTERFACE)
    target_include_directories(gg_cudart SYSTEM INTERFACE ${GPUGRAB_CUDART}/include)
    target_link_libraries(gg_cudart INTERFACE ${cudart})
  endif()
endmacro()
