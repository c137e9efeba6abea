/* Takes the place of bare-cuda.c where there is no CUDA toolkit. */
#include "cli/bench/bare.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

gboolean
run_bare (const Bare *bare, BareFigures *figures, GError **error)
{
  return gg_fail (error, GG_ERROR_NO_GPU, "Built without CUDA");
}

gboolean
time_npp (const Work *work, const NppStep *chain, guint n_places, double *time_us, GError **error)
{
  return run_bare (NULL, NULL, error);
}

gboolean
measure_device_bandwidth (double *rate, GError **error)
{
  return run_bare (NULL, NULL, error);
}

gboolean
choose_gpu (GError **error)
{
  return run_bare (NULL, NULL, error);
}

gboolean
hold_up_kernels (GgFrame *frame, gulong duration_us, GError **error)
{
  return run_bare (NULL, NULL, error);
}

gboolean
get_free_device_bytes (gsize *bytes, GError **error)
{
  return run_bare (NULL, NULL, error);
}

char *
get_gpu_name (void)
{
  return NULL;
}

Copier *
new_copier (gsize size, GError **error)
{
  run_bare (NULL, NULL, error);
  return NULL;
}

gboolean
copy_and_wait (Copier *copier, GError **error)
{
  return run_bare (NULL, NULL, error);
}

void
free_copier (Copier *copier)
{
}

Load *
start_load (GError **error)
{
  run_bare (NULL, NULL, error);
  return NULL;
}

void
stop_load (Load *load)
{
}
