#include "support/stage-kernel.h"

static __device__ uint64_t
read_clock_ns ()
{
  uint64_t now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

static __global__ void
do_work (Work work, const uint8_t *input, uint8_t *output, size_t size, uint32_t *result,
         uint32_t *total)
{
  for (uint64_t start_ns = read_clock_ns ();
       work == WORK_HANG && read_clock_ns () - start_ns < 30000000000u;)
    ;
  if (work == WORK_FAULT)
    *(volatile int *) 16 = 0;
  for (size_t i = threadIdx.x; i < size; i += blockDim.x)
    if (work == WORK_TALLY)
      atomicAdd (result, input[i]);
    else
      output[i] = work == WORK_INVERT ? 255 - input[i] : input[i];
  __syncthreads ();
  if (work == WORK_TALLY && threadIdx.x == 0)
    result[1] = *total += result[0];
}

int
launch_work (Work work, const uint8_t *input, uint8_t *output, size_t size, uint32_t *result,
             uint32_t *total, void *cuda_stream)
{
  do_work<<<1, 256, 0, (cudaStream_t) cuda_stream>>> (work, input, output, size, result, total);
  return cudaGetLastError ();
}
