/* Times NPP as a stream times its own kernels. */
#include "cli/bench/npp.h"

#define N_FRAMES (N_WARMING_FRAMES + N_TIMED_FRAMES)

typedef struct {
  cudaEvent_t uploaded, begun, done;
} Marks;

typedef struct {
  const Work *work;
  const NppStep *chain;
  guint n_places;
  gsize size, stride; /* of a frame, and of a place with its room for NPP's images */
  guint8 *host, *places;
  cudaStream_t up, kernels;
  Marks marks[N_FRAMES];
  Npp *npp;
} Run;

static void
clear_run (Run *run)
{
  /* A refusal leaves work in flight. */
  cudaDeviceSynchronize ();
  g_clear_pointer (&run->npp, free_npp);
  for (int i = 0; i < N_FRAMES; i++) {
    g_clear_pointer (&run->marks[i].uploaded, cudaEventDestroy);
    g_clear_pointer (&run->marks[i].begun, cudaEventDestroy);
    g_clear_pointer (&run->marks[i].done, cudaEventDestroy);
  }
  g_clear_pointer (&run->up, cudaStreamDestroy);
  g_clear_pointer (&run->kernels, cudaStreamDestroy);
  g_clear_pointer (&run->host, cudaFreeHost);
  cudaFree (run->places);
  /* Or the next launch would be blamed for it. */
  cudaGetLastError ();
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Run, clear_run)

static gboolean
set_up (Run *run, GError **error)
{
  gboolean ok =
      choose_gpu (error) &&
      check_cuda (cudaStreamCreateWithFlags (&run->up, cudaStreamNonBlocking), error) &&
      check_cuda (cudaStreamCreateWithFlags (&run->kernels, cudaStreamNonBlocking), error) &&
      (run->npp = load_npp (run->kernels, error)) != NULL &&
      check_cuda (cudaMallocHost ((void **) &run->host, run->size), error) &&
      check_cuda (cudaMalloc ((void **) &run->places, run->n_places * run->stride), error);

  for (int i = 0; ok && i < N_FRAMES; i++)
    ok = check_cuda (cudaEventCreate (&run->marks[i].uploaded), error) &&
         check_cuda (cudaEventCreate (&run->marks[i].begun), error) &&
         check_cuda (cudaEventCreate (&run->marks[i].done), error);
  if (ok)
    fill_randomly (run->host, run->size);
  return ok;
}

static gboolean
queue_frame (Run *run, guint number, GError **error)
{
  const Marks *marks = &run->marks[number];
  guint8 *room = run->places + number % run->n_places * run->stride;
  guint8 *in = room + count_npp_room_bytes (run->work);

  return (number < run->n_places ||
          check_cuda (cudaStreamWaitEvent (run->up, (marks - run->n_places)->done, 0), error)) &&
         check_cuda (cudaMemcpyAsync (in, run->host, run->size, cudaMemcpyHostToDevice, run->up),
                     error) &&
         check_cuda (cudaEventRecord (marks->uploaded, run->up), error) &&
         check_cuda (cudaStreamWaitEvent (run->kernels, marks->uploaded, 0), error) &&
         check_cuda (cudaEventRecord (marks->begun, run->kernels), error) &&
         queue_npp (run->npp, run->work, run->chain, in, room, error) &&
         check_cuda (cudaEventRecord (marks->done, run->kernels), error);
}

gboolean
time_npp (const Work *work, const NppStep *chain, guint n_places, double *time_us, GError **error)
{
  gsize size = count_npp_input_bytes (work);
  g_auto (Run) run = {work, chain, n_places, size,
                      .stride = count_npp_room_bytes (work) + gg_round_up (size, 4096)};
  double times_us[N_FRAMES] = {0};
  gboolean ok = set_up (&run, error);

  for (guint i = 0; ok && i < N_FRAMES; i++)
    ok = queue_frame (&run, i, error);
  ok = ok && check_cuda (cudaStreamSynchronize (run.kernels), error);
  for (guint i = 0; ok && i < N_FRAMES; i++) {
    float time_ms = 0;

    ok = check_cuda (cudaEventElapsedTime (&time_ms, run.marks[i].begun, run.marks[i].done), error);
    times_us[i] = 1000 * time_ms;
  }
  *time_us = find_quantile (times_us + N_WARMING_FRAMES, N_TIMED_FRAMES, 0.5);
  return ok;
}
