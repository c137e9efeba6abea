/* For kernels that nvcc has compiled into the library, each with a function on the host. */
#include "entries.h"

#define DECLARE(file, name, ...) void gg_kernel_##name (void);
GG_KERNELS (DECLARE)

cudaError_t
gg_entries_find (void)
{
  return cudaSuccess;
}

const void *
gg_entries_get (GgKernel kernel)
{
#define POINT(file, name, ...) (const void *) gg_kernel_##name,
  static const void *const entries[] = {GG_KERNELS (POINT)};
  return entries[kernel];
}
