#include "cli/bench/bare.h"

#include "base/clock.h"
#include "memory/pages.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>

#define COPIES_BETWEEN_WAITS 256

static gboolean
check (cudaError_t status, GError **error)
{
  return status == cudaSuccess ||
         gg_fail (error, GG_ERROR_GPU, "The baseline failed: %s", cudaGetErrorString (status));
}

typedef struct {
  guint8 *host, *device; /* the first half of each is for uploads, the second for downloads */
  gsize size, stride;
  guint n_buffers;
  cudaStream_t up, down;
} Loop;

static cudaError_t
copy_batch (const Loop *loop, BareCopy kind, guint count)
{
  gsize half = loop->stride * loop->n_buffers;
  cudaError_t status = cudaSuccess;

  for (guint i = 0; i < count && status == cudaSuccess; i++) {
    gsize at = i % loop->n_buffers * loop->stride;
    status = cudaMemcpyAsync (loop->device + at, loop->host + at, loop->size,
                              cudaMemcpyHostToDevice, loop->up);
    if (kind == BARE_BOTH_WAYS && status == cudaSuccess)
      status = cudaMemcpyAsync (loop->host + half + at, loop->device + half + at, loop->size,
                                cudaMemcpyDeviceToHost, loop->down);
  }
  return status == cudaSuccess ? cudaDeviceSynchronize () : status;
}

static gboolean
time_copies (const Loop *loop, BareCopy kind, double seconds, double *rate, GError **error)
{
  gboolean ok = check (copy_batch (loop, kind, loop->n_buffers), error);
  gint64 start_ns = gg_now_ns ();
  guint64 n_copies = 0;

  for (; ok && (double) (gg_now_ns () - start_ns) < seconds * 1e9; n_copies += COPIES_BETWEEN_WAITS)
    ok = check (copy_batch (loop, kind, COPIES_BETWEEN_WAITS), error);
  *rate = (double) (n_copies * loop->size) / (double) (gg_now_ns () - start_ns);
  return ok;
}

gboolean
measure_bare_copies (guint gpu, BareCopy kind, gsize size, guint n_buffers, double seconds,
                     double *rate, GError **error)
{
  Loop loop = {.size = size, .stride = gg_round_up (size, 4096), .n_buffers = n_buffers};
  gsize total = loop.stride * n_buffers * (kind == BARE_BOTH_WAYS ? 2 : 1);

  loop.host = aligned_alloc (4096, total);
  if (loop.host == NULL)
    return gg_fail (error, GG_ERROR_NO_MEMORY, "No memory for the baseline's buffers");
  fill_randomly (loop.host, total);

  gboolean ok = check (cudaSetDevice ((int) gpu), error) &&
                check (cudaMalloc ((void **) &loop.device, total), error) &&
                check (cudaStreamCreateWithFlags (&loop.up, cudaStreamNonBlocking), error) &&
                check (cudaStreamCreateWithFlags (&loop.down, cudaStreamNonBlocking), error);
  gboolean is_pinned =
      ok && kind != BARE_PAGEABLE &&
      (ok = check (cudaHostRegister (loop.host, total, cudaHostRegisterDefault), error));
  ok = ok && time_copies (&loop, kind, seconds, rate, error);

  if (is_pinned)
    cudaHostUnregister (loop.host);
  if (loop.up != NULL)
    cudaStreamDestroy (loop.up);
  if (loop.down != NULL)
    cudaStreamDestroy (loop.down);
  cudaFree (loop.device);
  free (loop.host);
  return ok;
}

gboolean
read_device_memory (gpointer to, gconstpointer from, gsize size, GError **error)
{
  return check (cudaMemcpy (to, from, size, cudaMemcpyDeviceToHost), error);
}

char *
get_gpu_name (guint gpu)
{
  struct cudaDeviceProp properties;
  return cudaGetDeviceProperties (&properties, (int) gpu) == cudaSuccess
             ? g_strdup (properties.name)
             : NULL;
}
