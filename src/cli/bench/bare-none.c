/* Takes the place of bare-cuda.c where there is no CUDA toolkit. */
#include "cli/bench/bare.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

gboolean
measure_bare_copies (guint gpu, BareCopy kind, gsize size, guint n_buffers, double seconds,
                     double *rate, GError **error)
{
  *rate = 0;
  return gg_fail (error, GG_ERROR_NO_GPU, "Built without CUDA");
}

gboolean
read_device_memory (gpointer to, gconstpointer from, gsize size, GError **error)
{
  return gg_fail (error, GG_ERROR_NO_GPU, "Built without CUDA");
}

char *
get_gpu_name (guint gpu)
{
  return NULL;
}
