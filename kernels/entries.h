/* The kernels, by the names under which host code in C launches them. */
#pragma once

#include <cuda_runtime_api.h>

/* Each with the file that defines it, as gg_kernel_NAME. Runs are in the order of the enumeration
 * that chooses among them. */
#define GG_KERNELS(X)                                                                              \
  X (tiles, mono) /* by GgMethod */                                                                \
  X (tiles, colour)                                                                                \
  X (tiles, bin2)                                                                                  \
  X (tiles, bilinear)                                                                              \
  X (tiles, malvar)                                                                                \
  X (tiles, best)                                                                                  \
  X (tiles, malvar_rgb8) /* by GgStore */                                                          \
  X (tiles, malvar_rgb16)                                                                          \
  X (tiles, resample_mono)                                                                         \
  X (tiles, resample_colour)                                                                       \
  X (tiles, sum_parts)                                                                             \
  X (tiles, conclude)                                                                              \
  X (strip_develop, plain)                                                                         \
  X (strip_develop, swapped)                                                                       \
  X (strip_develop, linear) /* by GgGamma */                                                       \
  X (strip_develop, power)                                                                         \
  X (strip_develop, srgb)                                                                          \
  X (strip_develop, corrected_linear) /* by GgGamma */                                             \
  X (strip_develop, corrected_power)                                                               \
  X (strip_develop, corrected_srgb)                                                                \
  X (strip_shrink, shrink)                                                                         \
  X (strip_shrink, corrected_shrink)

#define GG_NAME_KERNEL(file, name) GG_KERNEL_##name,
typedef enum {
  GG_KERNELS (GG_NAME_KERNEL) GG_N_KERNELS
} GgKernel;

/* Makes gg_entries_get() work. Any thread may call it, and again. */
cudaError_t gg_entries_find (void);

/* What cudaLaunchKernel() takes. */
const void *gg_entries_get (GgKernel kernel);
