/* The median time of a pipeline's kernels, in a stream that a feed drives at full rate by DMA. */
#include "cli/bench/bare.h"
#include "cli/bench/pipeline-files.h"
#include "cli/bench/rows.h"
#include "cli/bench/trial.h"

#include <math.h>
#include <string.h>

/* Buffers and slots. Five of the smallest frames are 120 MB, which no GPU's cache holds. It is odd
 * so that a mean of eight frames differs from one frame to the next. */
#define N_PLACES 5
#define N_FRAMES (N_WARMING_FRAMES + N_TIMED_FRAMES)

/* A rolling mean also reads the oldest frame, and reads and writes sums of 16 bits. */
#define AVERAGE_BYTES_PER_PIXEL 5

/* Neighbours and the mean use the figures of other rows. They are kept by work. */
static Figures *
recall (const Work *work)
{
  static GHashTable *known;

  if (known == NULL)
    known = g_hash_table_new (NULL, NULL);
  if (!g_hash_table_contains (known, work))
    g_hash_table_insert (known, (gpointer) work, g_new0 (Figures, 1));
  return g_hash_table_lookup (known, work);
}

/* How many frames go into one image. */
static guint
count_inputs (const Work *work)
{
  const char *average = strstr (work->pipeline, "average=");
  guint64 count = average != NULL ? g_ascii_strtoull (strchr (average, '=') + 1, NULL, 10) : 1;

  return (guint) MIN (count + has_key (work, "overlap="), N_FRAMES);
}

/* Keeps all buffers on their way. Returns the last frame. (transfer full) */
static GgFrame *
run_frames (Line *line, double *times_us, gconstpointer *inputs, GError **error)
{
  GgFrame *frame = NULL;

  for (int i = 0, n_submitted = 0; i < N_FRAMES; i++) {
    g_clear_pointer (&frame, gg_frame_unref);
    for (; n_submitted < MIN (i + N_PLACES, N_FRAMES); n_submitted++)
      submit_buffer (line);
    if ((frame = gg_stream_pop_frame (line->stream, GG_WAIT_FOREVER, error)) == NULL)
      return NULL;
    times_us[i] = (double) gg_frame_get_duration_ns (frame, GG_DURATION_KERNELS) / 1e3;
    inputs[i] = find_input (frame);
  }
  return frame;
}

static gsize
count_moved_bytes (const Work *work, GgFrame *frame)
{
  gsize n_pixels = (gsize) work->width * work->height;

  return get_frame_bytes (work) + count_file_bytes (work) +
         (has_key (work, "average=") ? AVERAGE_BYTES_PER_PIXEL * n_pixels : 0) +
         gg_image_get_size_bytes (gg_frame_get_image (frame, NULL));
}

/* Gives the value, the floor and any flaw. */
static gboolean
time_pipeline (const Work *work, Figures *figures, GError **error)
{
  double gigabytes_per_second = 0, times_us[N_FRAMES];
  gconstpointer inputs[N_FRAMES];

  /* First, so that no files are made where there is no GPU. */
  if (!measure_device_bandwidth (&gigabytes_per_second, error))
    return FALSE;
  g_autoptr (GgPipeline) pipeline = load_pipeline (work, error);
  if (pipeline == NULL)
    return FALSE;

  g_auto (Line) line = new_line_for (work, pipeline, N_PLACES);
  gg_stream_set_timing (line.stream, TRUE);
  gg_stream_set_upload (line.stream, GG_UPLOAD_DMA);
  gg_stream_set_slot_count (line.stream, N_PLACES);
  g_autoptr (GgFrame) last = start_line (&line, work, N_PLACES, error)
                                 ? run_frames (&line, times_us, inputs, error)
                                 : NULL;
  if (last == NULL)
    return FALSE;

  g_autoptr (GError) flaw = NULL;
  guint n_inputs = count_inputs (work);

  figures->value = find_quantile (times_us + N_WARMING_FRAMES, N_TIMED_FRAMES, 0.5);
  figures->floor = (double) count_moved_bytes (work, last) / gigabytes_per_second / 1e3;
  if (!check_last_frame (work, inputs + N_FRAMES - n_inputs, n_inputs, last, &flaw))
    g_strlcpy (figures->flaw, flaw->message, sizeof figures->flaw);
  return TRUE;
}

static gboolean
time_once (const Work *work, GError **error)
{
  gboolean ok = recall (work)->floor > 0 || time_pipeline (work, recall (work), error);

  /* So that nothing is being freed while the next thing is timed. */
  gg_wait_for_cleanup ();
  return ok;
}

/* The fastest of the work's chains that NPP accepts, or else the floor. */
static void
find_baseline (const Work *work, Figures *figures)
{
  double best_us = INFINITY;

  g_strlcpy (figures->baseline_is, "the memory floor", sizeof figures->baseline_is);
  for (const NppStep *chain = work->npp; chain != NULL; chain = find_next_chain (chain)) {
    g_autoptr (GError) refusal = NULL;
    double time_us = 0;

    if (!time_npp (work, chain, N_PLACES, &time_us, &refusal)) {
      g_strlcpy (figures->note, refusal->message, sizeof figures->note);
    } else if (time_us < best_us) {
      g_autofree char *steps = describe_chain (chain);

      best_us = time_us;
      g_snprintf (figures->baseline_is, sizeof figures->baseline_is, "NPP%s: %s",
                  is_packed (work) ? ", given unpacked input" : "", steps);
    }
  }
  figures->baseline = isfinite (best_us) ? best_us : figures->floor;
}

gboolean
measure_pipeline (const Work *work, Figures *figures, GError **error)
{
  if (!time_once (work, error))
    return FALSE;
  if (recall (work)->baseline == 0)
    find_baseline (work, recall (work));
  *figures = *recall (work);
  return TRUE;
}

gboolean
measure_neighbour (const Work *work, Figures *figures, GError **error)
{
  const Work *varied = &find_row (work->varies)->work;

  if (!time_once (varied, error) || !time_once (work, error))
    return FALSE;
  *figures = *recall (work);
  figures->baseline = recall (varied)->value;
  return TRUE;
}

gboolean
measure_geometric_mean (const Work *work G_GNUC_UNUSED, Figures *figures, GError **error)
{
  double values = 0, baselines = 0, floors = 0, count = 0;

  for (const Row *row = everyday_rows; row->measure == measure_pipeline; row++) {
    Figures one;

    if (!measure_pipeline (&row->work, &one, error))
      return FALSE;
    if (one.flaw[0] != '\0')
      g_snprintf (figures->flaw, sizeof figures->flaw, "The output of %s is wrong", row->name);
    values += log (one.value);
    baselines += log (one.baseline);
    floors += log (one.floor);
    count++;
  }
  figures->value = exp (values / count);
  figures->baseline = exp (baselines / count);
  figures->floor = exp (floors / count);
  return TRUE;
}
