set(modules warp warp-mosaic warp-strips mosaic plain polar filters neural statistics sweep short-sweep resize strips average)
set(architectures ${CMAKE_CUDA_ARCHITECTURES})
if(NOT architectures)
  set(architectures $ENV{CUDAARCHS})
endif()
set(nvcc_options --threads=0 -Xfatbin=-compress-all)
# A quarter smaller, but slow to pack, which one architecture is not worth. Every driver for CUDA 13
# can unpack this, but not every one for 12.
if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13 AND NOT architectures MATCHES "^[0-9]+(-real|-virtual)?$")
  list(APPEND nvcc_options --compress-mode=size)
endif()
add_library(gg_kernels STATIC gpu/launch.c gpu/choice.c gpu/reading.c gpu/resize-plan.c
  gpu/strip-choice.c gpu/strip-plan.c gpu/sweep-choice.c gpu/warp-choice.c gpu/meter-choice.c gpu/writing.c)
target_include_directories(gg_kernels PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(gg_kernels PUBLIC gg_cudart)

# The network's weights as an initialiser, which nvcc rearranges as it compiles.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS network.bin)
file(READ network.bin weights HEX)
string(REGEX REPLACE "(..)(..)" "0x\\2\\1,\n" weights ${weights})
file(CONFIGURE OUTPUT network.inc CONTENT "${weights}")

if(NOT GPUGRAB_LOAD_KERNELS)
  list(TRANSFORM modules PREPEND gpu/)
  list(TRANSFORM modules APPEND .cu)
  target_sources(gg_kernels PRIVATE gpu/entries-linked.c ${modules})
  # Without exceptions and guarded statics, the library needs no C++ runtime.
  target_compile_options(gg_kernels PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;${nvcc_options}>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-exceptions,-fno-threadsafe-statics,-fvisibility=hidden>")
  set_target_properties(gg_kernels PROPERTIES CUDA_RUNTIME_LIBRARY None CUDA_STANDARD 17)
  return()
endif()

if(GPUGRAB_WERROR)
  list(APPEND nvcc_options -Werror=all-warnings)
endif()
if(CMAKE_CUDA_HOST_COMPILER)
  list(APPEND nvcc_options -ccbin=${CMAKE_CUDA_HOST_COMPILER})
endif()
foreach(architecture IN LISTS architectures)
  if(NOT architecture MATCHES "^([0-9]+)(-real|-virtual)?$")
    list(APPEND nvcc_options -arch=${architecture})
    continue()
  endif()
  if(NOT CMAKE_MATCH_2 STREQUAL -virtual)
    list(APPEND nvcc_options -gencode=arch=compute_${CMAKE_MATCH_1},code=sm_${CMAKE_MATCH_1})
  endif()
  if(NOT CMAKE_MATCH_2 STREQUAL -real)
    list(APPEND nvcc_options -gencode=arch=compute_${CMAKE_MATCH_1},code=compute_${CMAKE_MATCH_1})
  endif()
endforeach()

# They are the same for every host system, so a build for another can take those of this one.
set(GPUGRAB_FAT_BINARIES ${CMAKE_CURRENT_BINARY_DIR} CACHE PATH "The kernels folder of a build of this source")

file(GLOB headers CONFIGURE_DEPENDS *.h gpu/*.h gpu/*.cuh)
foreach(module IN LISTS modules)
  string(REPLACE - _ name ${module})
  set(options ${nvcc_options})
  # The network uses instructions that Hopper alone has, and so needs its own target for it.
  if(module STREQUAL neural AND options MATCHES "code=sm_90|-arch=(native|all)")
    list(REMOVE_ITEM options -gencode=arch=compute_90,code=sm_90)
    list(APPEND options -gencode=arch=compute_90a,code=sm_90a)
  endif()
  add_custom_command(OUTPUT ${name}.fatbin DEPENDS gpu/${module}.cu network.bin ${headers} VERBATIM
    COMMAND ${GPUGRAB_NVCC} -fatbin -std=c++17 ${options} -I${CMAKE_CURRENT_SOURCE_DIR} -I. -o ${name}.fatbin
      ${CMAKE_CURRENT_SOURCE_DIR}/gpu/${module}.cu)
  list(APPEND fat_binaries ${GPUGRAB_FAT_BINARIES}/${name}.fatbin)
endforeach()
target_sources(gg_kernels PRIVATE gpu/entries-loaded.c)
target_link_libraries(gg_kernels PRIVATE PkgConfig::GPUGRAB_GIO)
set_source_files_properties(gpu/entries-loaded.c PROPERTIES OBJECT_DEPENDS "${fat_binaries}"
  COMPILE_OPTIONS -Wa,-I${GPUGRAB_FAT_BINARIES})
