#include "cli/bench/bare-cuda.h"

gboolean
check_cuda (cudaError_t status, GError **error)
{
  return status == cudaSuccess ||
         gg_fail (error, GG_ERROR_GPU, "The baseline failed: %s", cudaGetErrorString (status));
}

gboolean
choose_gpu (GError **error)
{
  cudaError_t status = cudaSetDevice ((int) bench_setup.gpu);
  return status == cudaSuccess ||
         gg_fail (error, GG_ERROR_NO_GPU, "No GPU: %s", cudaGetErrorString (status));
}
