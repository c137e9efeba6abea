#include "cli/bench/check.h"

#include "cli/bench/line.h"
#include "image/picture.h"

#include <math.h>
#include <string.h>

/* Most blocks of most outputs are identical, which is quick to find. */
#define BLOCK_SAMPLES 64

/* What the rows' gamma and std can multiply an error by. */
#define STEEPEST_GAMMA 12.92
#define SMALLEST_STD 0.224

typedef struct {
  double absolute, relative;
  double period; /* of an angle, or 0 */
} Tolerance;

static GgSampleType
find_sample_type (GgOutput output)
{
  switch (output) {
  case GG_OUTPUT_SAMPLES:
  case GG_OUTPUT_MONO16:
  case GG_OUTPUT_RGB16:
    return GG_SAMPLE_U16;
  case GG_OUTPUT_CHW16F:
    return GG_SAMPLE_F16;
  case GG_OUTPUT_MONO32F:
  case GG_OUTPUT_CHW32F:
    return GG_SAMPLE_F32;
  default:
    return GG_SAMPLE_U8;
  }
}

/* As docs/pipeline.md has it. The backends may each err that much, to opposite sides. */
static Tolerance
find_tolerance (const Work *work, GgSampleType type)
{
  gboolean is_rough = has_key (work, "demosaic=best") || has_key (work, "undistort=") ||
                      has_key (work, "fisheye=") || has_key (work, "remap=");
  double linear = (is_rough ? 2e-4 : 4e-6) * (has_key (work, "gamma=") ? STEEPEST_GAMMA : 1);
  double full_scale = type == GG_SAMPLE_U8 ? G_MAXUINT8 : type == GG_SAMPLE_U16 ? G_MAXUINT16 : 1;
  Tolerance tolerance = {.period = has_key (work, "polar=aolp") ? full_scale : 0};

  if (type == GG_SAMPLE_U8)
    tolerance.absolute = has_key (work, "demosaic=neural") ? 2 : 1;
  else if (type == GG_SAMPLE_U16)
    tolerance.absolute = 1 + 2 * linear * full_scale;
  else
    tolerance.absolute = 2 * (1e-5 + linear) / (has_key (work, "std=") ? SMALLEST_STD : 1);
  tolerance.relative = type == GG_SAMPLE_F16 ? 0x1p-10 : 0;
  return tolerance;
}

static gboolean
is_near (double got, double expected, const Tolerance *tolerance)
{
  double distance = fabs (got - expected);

  if (tolerance->period > 0)
    distance = MIN (distance, fabs (tolerance->period - distance));
  return distance <= tolerance->absolute + tolerance->relative * fabs (expected);
}

static gboolean
compare_samples (const Work *work, GgImage *reference, gconstpointer output, gsize size,
                 GError **error)
{
  GgSampleType type = find_sample_type (gg_image_get_output (reference));
  GgPicture expected = {.type = type, .data = gg_image_get_device_data (reference)};
  GgPicture got = {.type = type, .data = (gpointer) output};
  Tolerance tolerance = find_tolerance (work, type);
  gsize bytes = gg_sample_type_get_bytes (type), count = size / bytes;

  if (size != gg_image_get_size_bytes (reference))
    return gg_fail (error, GG_ERROR_GPU, "The output has the wrong size");
  for (gsize first = 0; first < count; first += BLOCK_SAMPLES) {
    gsize end = MIN (first + BLOCK_SAMPLES, count);

    if (memcmp ((guint8 *) got.data + first * bytes, (guint8 *) expected.data + first * bytes,
                (end - first) * bytes) == 0)
      continue;
    for (gsize i = first; i < end; i++) {
      double ours = gg_picture_get_sample (&got, i), theirs = gg_picture_get_sample (&expected, i);

      if (!is_near (ours, theirs, &tolerance))
        return gg_fail (error, GG_ERROR_GPU, "The output is wrong at sample %zu: %g, not %g", i,
                        ours, theirs);
    }
  }
  return TRUE;
}

static gboolean
compare_statistics (GgImage *reference, GgImage *image, GError **error)
{
  static const Tolerance tolerance = {.absolute = 2e-5 * G_MAXUINT8, .relative = 1e-4};

  for (guint channel = 0; channel < gg_image_get_statistics_channel_count (reference); channel++) {
    guint n_bins = 0;
    const guint32 *bins = gg_image_get_histogram (reference, channel, &n_bins);

    if (memcmp (bins, gg_image_get_histogram (image, channel, &n_bins), n_bins * sizeof *bins) != 0)
      return gg_fail (error, GG_ERROR_GPU, "The histogram of channel %u is wrong", channel);
    for (GgStatistic i = GG_STATISTIC_MINIMUM; i <= GG_STATISTIC_FOCUS; i++) {
      double ours = gg_image_get_statistic (image, channel, i),
             theirs = gg_image_get_statistic (reference, channel, i);

      if (!is_near (ours, theirs, &tolerance))
        return gg_fail (error, GG_ERROR_GPU, "Statistic %d of channel %u is wrong: %g, not %g", i,
                        channel, ours, theirs);
    }
  }
  return TRUE;
}

/* The CPU backend's frame for the last of the inputs. (transfer full) */
static GgFrame *
make_reference (const Work *work, GgPipeline *pipeline, const gconstpointer *inputs, guint n_inputs,
                GError **error)
{
  g_auto (Line) line = new_line_for (work, pipeline, 1);
  GgFrame *frame = NULL;

  gg_stream_set_backend (line.stream, GG_BACKEND_CPU);
  gg_stream_set_slot_count (line.stream, 1);
  gboolean ok = gg_stream_start (line.stream, error);
  for (guint i = 0; ok && i < n_inputs; i++) {
    g_clear_pointer (&frame, gg_frame_unref);
    GgFeedBuffer *buffer = gg_feed_take_buffer (line.feed, GG_WAIT_FOREVER, error);

    if (buffer != NULL)
      memcpy (gg_feed_buffer_get_data (buffer), inputs[i], get_frame_bytes (work));
    ok = buffer != NULL && gg_feed_submit (line.feed, buffer, error) &&
         (frame = gg_stream_pop_frame (line.stream, GG_WAIT_FOREVER, error)) != NULL;
  }
  return frame;
}

gboolean
check_output (const Work *work, gconstpointer input, gconstpointer output, gsize size,
              GError **error)
{
  if (!bench_setup.checks_output)
    return TRUE;

  g_autoptr (GgPipeline) pipeline = gg_pipeline_parse (work->pipeline, NULL);
  g_autoptr (GgFrame) reference = make_reference (work, pipeline, &input, 1, error);

  return reference != NULL &&
         compare_samples (work, gg_frame_get_image (reference, NULL), output, size, error);
}

gboolean
check_last_frame (const Work *work, const gconstpointer *inputs, guint n_inputs, GgFrame *frame,
                  GError **error)
{
  if (!bench_setup.checks_output)
    return TRUE;

  GgImage *image = gg_frame_get_image (frame, NULL);
  gsize size = gg_image_get_size_bytes (image);
  gconstpointer host_copy = gg_image_get_host_data (image);
  g_autofree guint8 *pixels = host_copy == NULL ? g_malloc (size) : NULL;
  g_autoptr (GgFrame) reference =
      make_reference (work, gg_image_get_pipeline (image), inputs, n_inputs, error);

  return reference != NULL &&
         (host_copy != NULL || gg_image_download (image, pixels, size, 0, error)) &&
         compare_samples (work, gg_frame_get_image (reference, NULL),
                          host_copy != NULL ? host_copy : pixels, size, error) &&
         compare_statistics (gg_frame_get_image (reference, NULL), image, error);
}

gboolean
check_frame (const Work *work, GgFrame *frame, GError **error)
{
  gconstpointer input = find_input (frame);
  return check_last_frame (work, &input, 1, frame, error);
}
