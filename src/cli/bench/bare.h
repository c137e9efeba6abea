/* Baselines: plain CUDA calls, with nothing of gpugrab in them. */
#pragma once

#include "cli/cli.h"

typedef enum {
  BARE_PINNED,
  BARE_PAGEABLE,
  BARE_BOTH_WAYS
} BareCopy;

/* GB/s towards the device, from `n_buffers` of random data in turn. */
gboolean measure_bare_copies (guint gpu, BareCopy kind, gsize size, guint n_buffers, double seconds,
                              double *rate, GError **error);

gboolean read_device_memory (gpointer to, gconstpointer from, gsize size, GError **error);

/* NULL if there is no such GPU. (transfer full) */
char *get_gpu_name (guint gpu);

/* Data that no cache or compression can do anything with. */
static inline void
fill_randomly (guint8 *bytes, gsize size)
{
  guint64 state = g_random_int ();

  for (gsize i = 0; i < size; i++) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    bytes[i] = (guint8) (state >> 56);
  }
}
