/* The kernels, by the names under which host code in C launches them. */
#pragma once

#include <cuda_runtime_api.h>

/* Each with the file that defines it, as gg_kernel_NAME. */
#define GG_KERNELS(X)                                                                              \
  X (develop_plain, mono)                                                                          \
  X (develop_plain, mono_to_colour)                                                                \
  X (develop_plain, colour)                                                                        \
  X (develop_plain, bin2)                                                                          \
  X (develop_mosaic, mosaic)                                                                       \
  X (develop_mosaic, malvar_to_srgb)                                                               \
  X (develop_mosaic, mosaic_to_sums)                                                               \
  X (develop_bytes, bytes)                                                                         \
  X (develop_bytes, swapped_bytes)                                                                 \
  X (develop_bytes, bytes_to_srgb)                                                                 \
  X (develop_filters, best)                                                                        \
  X (develop_filters, denoise)                                                                     \
  X (develop_filters, mono_polar)                                                                  \
  X (develop_filters, colour_polar)                                                                \
  X (neural, neural)                                                                               \
  X (warp, warp_mono)                                                                              \
  X (warp, warp_colour)                                                                            \
  X (warp, warp_bin2)                                                                              \
  X (warp, warp_mosaic)                                                                            \
  X (warp, warp_best)                                                                              \
  X (resize, resize_mono)                                                                          \
  X (resize, resize_colour)                                                                        \
  X (statistics, meter_mono)                                                                       \
  X (statistics, meter_colour)                                                                     \
  X (statistics, conclude)                                                                         \
  X (average, average)

#define GG_NAME_KERNEL(file, name) GG_KERNEL_##name,
typedef enum {
  GG_KERNELS (GG_NAME_KERNEL) GG_N_KERNELS
} GgKernel;

/* Makes gg_entries_get() work. Any thread may call it, and again. */
cudaError_t gg_entries_find (void);

/* What cudaLaunchKernel() takes. */
const void *gg_entries_get (GgKernel kernel);
