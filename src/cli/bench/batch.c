/* Eight feeds to one batch, against the same as separate streams. One thread drives both. */
#include "base/clock.h"
#include "cli/bench/bare.h"
#include "cli/bench/trial.h"

#define N_SOURCES 8
#define N_BUFFERS 6
#define N_TURNS 5
#define N_WARMING_SETS 8
#define MAX_SETS 1024

/* At full rate. */
#define SETS_IN_FLIGHT 4

typedef enum {
  WAY_BATCH,
  WAY_SEPARATE,
  WAY_STACK, /* separate, and then copied */
} Way;

typedef struct {
  const Work *work;
  Way way;
  Line lines[N_SOURCES];
  GgRig *rig;
  Copier *copier;
  guint64 n_submitted;
  GgFrameSet *set; /* the latest, or else its frames */
  GgFrame *frames[N_SOURCES];
} Turn;

static void
release_images (Turn *turn)
{
  g_clear_pointer (&turn->set, gg_frame_set_unref);
  for (int i = 0; i < N_SOURCES; i++)
    g_clear_pointer (&turn->frames[i], gg_frame_unref);
}

static void
clear_turn (Turn *turn)
{
  release_images (turn);
  g_clear_pointer (&turn->rig, gg_rig_unref);
  g_clear_pointer (&turn->copier, free_copier);
  for (int i = 0; i < N_SOURCES; i++)
    clear_line (&turn->lines[i]);
  gg_wait_for_cleanup ();
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Turn, clear_turn)

static gboolean
start_turn (Turn *turn, GError **error)
{
  GgStream *streams[N_SOURCES];
  gboolean ok = TRUE;

  for (int i = 0; i < N_SOURCES; i++) {
    turn->lines[i] = new_line (turn->work, N_BUFFERS);
    streams[i] = turn->lines[i].stream;
  }
  if (turn->way == WAY_BATCH) {
    if ((turn->rig = gg_rig_new (streams, N_SOURCES, error)) == NULL)
      return FALSE;
    gg_rig_set_batched (turn->rig, TRUE);
    gg_rig_set_wait_us (turn->rig, GG_WAIT_FOREVER);
    ok = gg_rig_start (turn->rig, error);
  }
  for (int i = 0; ok && i < N_SOURCES; i++)
    ok = (turn->rig != NULL ? fill_line : start_line) (&turn->lines[i], turn->work, N_BUFFERS,
                                                       error);
  return ok;
}

/* A stream that has failed tells why when its frame is due. */
static void
submit_set (Turn *turn)
{
  turn->n_submitted++;
  for (int i = 0; i < N_SOURCES; i++) {
    GgFeedBuffer *buffer = take_buffer (&turn->lines[i]);

    if (buffer != NULL) {
      gg_feed_buffer_set_trigger_number (buffer, turn->n_submitted);
      gg_feed_submit (turn->lines[i].feed, buffer, NULL);
    }
  }
}

static gboolean
take_set (Turn *turn, GError **error)
{
  if (turn->rig != NULL)
    return (turn->set = gg_rig_pop_set (turn->rig, GG_WAIT_FOREVER, error)) != NULL &&
           (gg_frame_set_is_complete (turn->set) ||
            gg_fail (error, GG_ERROR_GPU, "A batch lacks a frame"));

  for (int i = 0; i < N_SOURCES; i++)
    if ((turn->frames[i] = gg_stream_pop_frame (turn->lines[i].stream, GG_WAIT_FOREVER, error)) ==
        NULL)
      return FALSE;
  if (turn->way == WAY_SEPARATE)
    return TRUE;

  /* torch.stack is one launch, so it is given the time of one copy of as many bytes. */
  gsize size = N_SOURCES * gg_image_get_size_bytes (gg_frame_get_image (turn->frames[0], NULL));
  return (turn->copier != NULL || (turn->copier = new_copier (size, error)) != NULL) &&
         copy_and_wait (turn->copier, error);
}

static gboolean
check_batch (const Turn *turn, GError **error)
{
  gsize size = gg_frame_set_get_batch_size_bytes (turn->set), part = size / N_SOURCES;
  g_autofree guint8 *batch = g_malloc (size);
  gboolean ok = gg_frame_set_download_batch (turn->set, batch, size, error);

  for (guint i = 0; ok && i < N_SOURCES; i++)
    ok = check_output (turn->work, find_input (gg_frame_set_get_frame (turn->set, i)),
                       batch + i * part, part, error);
  return ok;
}

/* The time for a set: the mean at full rate, or the median of sets that go one at a time. */
static gboolean
take_turn (const Work *work, Way way, gboolean checks, double *time_us, GError **error)
{
  g_auto (Turn) turn = {.work = work, .way = way};
  guint n_in_flight = work->variant ? 1 : SETS_IN_FLIGHT, n_timed = 0;
  double times_us[MAX_SETS], total_us = 0;

  if (!start_turn (&turn, error))
    return FALSE;
  for (guint i = 0; n_timed < MAX_SETS && total_us < ROUND_SECONDS * 1e6; i++) {
    gint64 start_ns = gg_now_ns ();

    release_images (&turn);
    while (turn.n_submitted < i + n_in_flight)
      submit_set (&turn);
    if (!take_set (&turn, error))
      return FALSE;
    if (i >= N_WARMING_SETS)
      total_us += times_us[n_timed++] = (double) (gg_now_ns () - start_ns) / 1e3;
  }
  *time_us = work->variant ? find_quantile (times_us, n_timed, 0.5) : total_us / n_timed;
  return !checks || check_batch (&turn, error);
}

gboolean
measure_batch (const Work *work, Figures *figures, GError **error)
{
  double ours[N_TURNS], theirs[N_TURNS];

  if (bench_setup.backend == GG_BACKEND_CUDA && !choose_gpu (error))
    return FALSE;
  for (int i = 0; i < N_TURNS; i++)
    if (!take_turn (work, work->variant ? WAY_STACK : WAY_SEPARATE, FALSE, &theirs[i], error) ||
        !take_turn (work, WAY_BATCH, i == 0, &ours[i], error))
      return FALSE;

  double our_us = find_quantile (ours, N_TURNS, 0.5),
         their_us = find_quantile (theirs, N_TURNS, 0.5);
  *figures = work->variant ? (Figures){.value = our_us, their_us}
                           : (Figures){.value = 1e6 / our_us, 1e6 / their_us};
  return TRUE;
}
