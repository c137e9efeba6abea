add_library(gg_kernels STATIC launch.cu strip-develop.cu strip-shrink.cu)
# Without exceptions and guarded statics, the library needs no C++ runtime.
target_compile_options(gg_kernels PRIVATE -lineinfo -ftz=true --threads=0
  -Xcompiler=-fno-exceptions,-fno-threadsafe-statics,-fvisibility=hidden)
target_link_libraries(gg_kernels PUBLIC CUDA::cudart_static)
set_target_properties(gg_kernels PROPERTIES CUDA_RUNTIME_LIBRARY None CUDA_STANDARD 17)
