#include "cli/bench/bare-cuda.h"

#include "base/clock.h"
#include "cli/bench/npp.h"
#include "launch.h"
#include "memory/pages.h"

#include <stdlib.h>
#include <sys/mman.h>

#define FRAMES_BETWEEN_WAITS 256
#define HUGE_PAGE (2u << 20)

/* Frames that may be on the GPU at once. */
#define N_PLACES 8

typedef struct {
  const Bare *bare;
  gsize size, stride, out_stride;
  guint8 *host;   /* the buffers to upload from, and then those to download to */
  guint8 *mapped; /* the same for the GPU */
  guint8 *inputs, *outputs;
  gboolean is_registered, is_across_link;
  cudaStream_t up, down;
  cudaEvent_t begun, done;
  cudaStream_t lanes[N_PLACES]; /* for `up` and `done`, where frames overlap */
  cudaEvent_t lanes_done[N_PLACES];
  Npp *npp;
  guint64 n_frames;
  GArray *times_us;
} Loop;

static void
clear_loop (Loop *loop)
{
  if (loop->is_registered)
    cudaHostUnregister (loop->host);
  if (loop->done != NULL) {
    cudaStreamDestroy (loop->up);
    cudaStreamDestroy (loop->down);
    cudaEventDestroy (loop->begun);
    cudaEventDestroy (loop->done);
  }
  for (int i = 0; i < N_PLACES; i++) {
    g_clear_pointer (&loop->lanes[i], cudaStreamDestroy);
    g_clear_pointer (&loop->lanes_done[i], cudaEventDestroy);
  }
  cudaFree (loop->inputs);
  cudaFree (loop->outputs);
  free (loop->host);
  g_clear_pointer (&loop->npp, free_npp);
  g_array_unref (loop->times_us);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Loop, clear_loop)

static gboolean
make_lanes (Loop *loop, GError **error)
{
  guint flags = cudaEventDisableTiming | (loop->bare->sleeps ? cudaEventBlockingSync : 0);
  gboolean ok = TRUE;

  for (int i = 0; ok && i < N_PLACES; i++)
    ok = check_cuda (cudaStreamCreateWithFlags (&loop->lanes[i], cudaStreamNonBlocking), error) &&
         check_cuda (cudaEventCreateWithFlags (&loop->lanes_done[i], flags), error);
  return ok;
}

static gboolean
map_buffers (Loop *loop, GError **error)
{
  int is_integrated = 0;
  gboolean ok =
      check_cuda (cudaHostGetDevicePointer ((void **) &loop->mapped, loop->host, 0), error) &&
      check_cuda (
          cudaDeviceGetAttribute (&is_integrated, cudaDevAttrIntegrated, (int) bench_setup.gpu),
          error);

  loop->is_across_link = !is_integrated;
  return ok;
}

static gboolean
set_up (Loop *loop, GError **error)
{
  const Bare *bare = loop->bare;
  gsize total = gg_round_up (loop->stride * (bare->n_buffers + N_PLACES), HUGE_PAGE);

  if ((loop->host = aligned_alloc (HUGE_PAGE, total)) == NULL)
    return gg_fail (error, GG_ERROR_NO_MEMORY, "No memory for the baseline's buffers");
  /* As a stream's pool has. */
  madvise (loop->host, total, MADV_HUGEPAGE);
  fill_randomly (loop->host, total);

  return choose_gpu (error) && check_cuda (gg_kernels_load (), error) &&
         check_cuda (cudaMalloc ((void **) &loop->inputs, N_PLACES * loop->stride), error) &&
         check_cuda (cudaMalloc ((void **) &loop->outputs, N_PLACES * loop->out_stride), error) &&
         check_cuda (cudaStreamCreateWithFlags (&loop->up, cudaStreamNonBlocking), error) &&
         check_cuda (cudaStreamCreateWithFlags (&loop->down, cudaStreamNonBlocking), error) &&
         check_cuda (cudaEventCreate (&loop->begun), error) &&
         check_cuda (
             cudaEventCreateWithFlags (&loop->done, bare->times_step ? 0 : cudaEventDisableTiming),
             error) &&
         (bare->step != STEP_NPP || (loop->npp = load_npp (loop->up, error)) != NULL) &&
         (bare->is_pageable ||
          (loop->is_registered =
               check_cuda (cudaHostRegister (loop->host, total, cudaHostRegisterMapped), error))) &&
         (!bare->is_mapped || map_buffers (loop, error)) &&
         (!bare->overlaps || make_lanes (loop, error));
}

static cudaError_t
queue_kernel (const Loop *loop, const guint8 *in, guint8 *out, cudaStream_t stream)
{
  int width = (int) loop->bare->width, height = (int) loop->bare->height;
  GgJob job = {.input = {.data = in,
                         .size = loop->size,
                         .row_bits = 8 * (guint64) width,
                         .width = width,
                         .height = height,
                         .encoding = {.bits = 8, .depth = 8},
                         .is_across_link = loop->is_across_link,
                         .n_planes = 1,
                         .is_mosaic = 1,
                         .full_scale = 255,
                         .highest = 255},
               .develop = {.method = GG_METHOD_MALVAR, .width = width, .height = height},
               .geometry = {.binning = 1,
                            .width = width,
                            .height = height,
                            .content = {.width = width, .height = height}},
               .write = {.data = out,
                         .pitch = 3 * (gsize) width,
                         .size = 3 * loop->size,
                         .n_images = 1,
                         .image_bytes = 3 * loop->size,
                         .width = width,
                         .height = height,
                         .store = GG_STORE_U8,
                         .n_channels = 3,
                         .gain = {1, 1, 1}}};
  return gg_kernels_launch (&job, stream);
}

static gboolean
queue_frame (Loop *loop, GError **error)
{
  const Bare *bare = loop->bare;
  guint64 place = loop->n_frames % N_PLACES, buffer = loop->n_frames++ % bare->n_buffers;
  guint8 *in =
      bare->is_mapped ? loop->mapped + buffer * loop->stride : loop->inputs + place * loop->stride;
  guint8 *out = loop->outputs + place * loop->out_stride;
  cudaStream_t stream = bare->overlaps ? loop->lanes[place] : loop->up;
  cudaEvent_t done = bare->overlaps ? loop->lanes_done[place] : loop->done;

  return (!bare->sleeps || check_cuda (cudaEventSynchronize (done), error)) &&
         (bare->is_mapped ||
          check_cuda (cudaMemcpyAsync (in, loop->host + buffer * loop->stride, loop->size,
                                       cudaMemcpyHostToDevice, stream),
                      error)) &&
         (bare->step != STEP_KERNEL || check_cuda (queue_kernel (loop, in, out, stream), error)) &&
         (loop->npp == NULL ||
          queue_npp (loop->npp, bare->work, bare->work->npp, in, out, error)) &&
         (bare->step == STEP_NONE || check_cuda (cudaEventRecord (done, stream), error)) &&
         (!bare->downloads ||
          check_cuda (cudaMemcpyAsync (loop->host + (bare->n_buffers + place) * loop->stride, out,
                                       loop->size, cudaMemcpyDeviceToHost,
                                       bare->is_serial ? loop->up : loop->down),
                      error));
}

static void
sleep_for (gpointer duration_us)
{
  g_usleep (GPOINTER_TO_SIZE (duration_us));
}

/* Fills all places, and then runs the step on each without a gap. The last is timed. */
static gboolean
run_burst (Loop *loop, GError **error)
{
  gboolean ok = TRUE;
  float step_ms = 0;

  for (gsize i = 0; ok && i < N_PLACES; i++)
    ok =
        check_cuda (cudaMemcpyAsync (loop->inputs + i * loop->stride, loop->host + i * loop->stride,
                                     loop->size, cudaMemcpyHostToDevice, loop->up),
                    error);
  for (gsize i = 0; ok && i < N_PLACES; i++, loop->n_frames++)
    ok = check_cuda (cudaEventRecord (loop->begun, loop->up), error) &&
         queue_npp (loop->npp, loop->bare->work, loop->bare->work->npp,
                    loop->inputs + i * loop->stride, loop->outputs + i * loop->out_stride, error) &&
         check_cuda (cudaEventRecord (loop->done, loop->up), error);
  ok = ok && check_cuda (cudaStreamSynchronize (loop->up), error) &&
       check_cuda (cudaEventElapsedTime (&step_ms, loop->begun, loop->done), error);

  double time_us = 1000 * step_ms;
  g_array_append_val (loop->times_us, time_us);
  return ok;
}

static gboolean
run_batch (Loop *loop, GError **error)
{
  const Bare *bare = loop->bare;
  guint count = bare->is_serial ? 1 : bare->is_pageable ? 4 : FRAMES_BETWEEN_WAITS;

  if (bare->times_step)
    return run_burst (loop, error);
  if (bare->rate_hz > 0)
    g_usleep ((gulong) (1e6 / bare->rate_hz));
  gint64 start_ns = gg_now_ns ();
  while (count-- > 0)
    if (!queue_frame (loop, error))
      return FALSE;
  for (int i = 0; bare->overlaps && i < N_PLACES; i++)
    if (!check_cuda (cudaEventSynchronize (loop->lanes_done[i]), error))
      return FALSE;
  if (!check_cuda (cudaStreamSynchronize (loop->up), error))
    return FALSE;

  double time_us = (double) (gg_now_ns () - start_ns) / 1e3;

  g_array_append_val (loop->times_us, time_us);
  return bare->is_serial || check_cuda (cudaStreamSynchronize (loop->down), error);
}

gboolean
run_bare (const Bare *bare, BareFigures *figures, GError **error)
{
  gsize n_pixels = (gsize) bare->width * bare->height;
  gsize size = bare->step == STEP_NPP ? count_npp_input_bytes (bare->work) : n_pixels;
  g_auto (Loop) loop = {bare, size, gg_round_up (size, 4096),
                        bare->step == STEP_NPP ? count_npp_room_bytes (bare->work)
                                               : gg_round_up (3 * n_pixels, 4096),
                        .times_us = g_array_new (FALSE, FALSE, sizeof (double))};

  if (!set_up (&loop, error) || !run_batch (&loop, error))
    return FALSE;

  guint64 n_warming = loop.n_frames;
  gint64 start_ns = gg_now_ns ();
  double cpu_seconds = get_cpu_seconds ();
  g_array_set_size (loop.times_us, 0);
  do
    if (!run_batch (&loop, error))
      return FALSE;
  while ((double) (gg_now_ns () - start_ns) < bare->seconds * 1e9);

  double n_frames = (double) (loop.n_frames - n_warming);
  *figures = (BareFigures){n_frames * (double) size / (double) (gg_now_ns () - start_ns),
                           1e6 * (get_cpu_seconds () - cpu_seconds) / n_frames,
                           find_quantile ((double *) loop.times_us->data, loop.times_us->len, 0.5)};
  return TRUE;
}

gboolean
measure_device_bandwidth (double *rate, GError **error)
{
  static double known;
  const gsize size = 512u << 20;
  guint8 *memory = NULL;

  if ((*rate = known) > 0)
    return TRUE;
  gboolean ok = choose_gpu (error) && check_cuda (cudaMalloc ((void **) &memory, 2 * size), error);
  for (int round = 0; ok && round < 5; round++) {
    gint64 start_ns = gg_now_ns ();
    for (int i = 0; ok && i < 10; i++)
      ok = check_cuda (
          cudaMemcpyAsync (memory + size, memory, size, cudaMemcpyDeviceToDevice, NULL), error);
    ok = ok && check_cuda (cudaDeviceSynchronize (), error);
    double found = 20.0 * (double) size / (double) (gg_now_ns () - start_ns);
    *rate = MAX (*rate, found);
  }
  cudaFree (memory);
  known = ok ? *rate : 0;
  return ok;
}

struct Copier {
  gsize size;
  guint8 *memory;
  cudaStream_t stream;
};

Copier *
new_copier (gsize size, GError **error)
{
  Copier *copier = g_new0 (Copier, 1);

  copier->size = size;
  if (!choose_gpu (error) ||
      !check_cuda (cudaMalloc ((void **) &copier->memory, 2 * size), error) ||
      !check_cuda (cudaStreamCreateWithFlags (&copier->stream, cudaStreamNonBlocking), error))
    g_clear_pointer (&copier, free_copier);
  return copier;
}

gboolean
copy_and_wait (Copier *copier, GError **error)
{
  return check_cuda (cudaMemcpyAsync (copier->memory + copier->size, copier->memory, copier->size,
                                      cudaMemcpyDeviceToDevice, copier->stream),
                     error) &&
         check_cuda (cudaStreamSynchronize (copier->stream), error);
}

void
free_copier (Copier *copier)
{
  g_clear_pointer (&copier->stream, cudaStreamDestroy);
  cudaFree (copier->memory);
  g_free (copier);
}

gboolean
hold_up_kernels (GgFrame *frame, gulong duration_us, GError **error)
{
  return choose_gpu (error) &&
         check_cuda (
             cudaLaunchHostFunc (cudaStreamLegacy, sleep_for, GSIZE_TO_POINTER (duration_us)),
             error) && /* NOLINT */
         gg_frame_add_cuda_stream (frame, cudaStreamLegacy, error);
}

gboolean
get_free_device_bytes (gsize *bytes, GError **error)
{
  gsize total = 0;
  return choose_gpu (error) && check_cuda (cudaMemGetInfo (bytes, &total), error);
}

char *
get_gpu_name (void)
{
  struct cudaDeviceProp properties;
  return cudaGetDeviceProperties (&properties, (int) bench_setup.gpu) == cudaSuccess
             ? g_strdup (properties.name)
             : NULL;
}
