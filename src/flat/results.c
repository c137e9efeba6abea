/* What comes with the current frame beside its pixels: numbers, statistics and stage results. */
#include "flat/handles.h"

#include "base/lock.h"
#include "base/names.h"

#include <string.h>

static void
give_frame_value (GgFlatSession *session, int place, long long *value, GError **error)
{
  GG_HOLD (&session->frame_lock);
  GgImage *image = gg_flat_get_image (session, error);
  GgFrame *frame = session->frame;

  if (image == NULL)
    return;
  const guint64 values[] = {gg_image_get_width (image),
                            gg_image_get_height (image),
                            gg_image_get_channel_count (image),
                            gg_image_get_stride_bytes (image),
                            gg_image_get_size_bytes (image),
                            gg_image_get_output (image),
                            gg_frame_get_id (frame),
                            gg_frame_get_timestamp_ns (frame),
                            (guint64) gg_frame_get_host_time_ns (frame),
                            gg_frame_get_trigger_number (frame),
                            (guint64) gg_frame_get_utc_ns (frame),
                            gg_image_get_tile_count (image),
                            gg_image_get_component_count (image),
                            (guint64) gg_image_get_first_row (image),
                            gg_image_get_overlap_rows (image)};
  *value = (long long) values[place];
}

static void
give_tile (GgFlatSession *session, int tile, int *const *places, GError **error)
{
  GG_HOLD (&session->frame_lock);
  GgImage *image = gg_flat_get_image (session, error);
  guint values[4];

  if (image == NULL ||
      !gg_flat_check_range (tile, 0, gg_image_get_tile_count (image) - 1, "tile", error))
    return;
  gg_image_get_tile (image, (guint) tile, &values[0], &values[1], &values[2], &values[3]);
  for (gsize i = 0; i < G_N_ELEMENTS (values); i++)
    *places[i] = (int) values[i];
}

int
gg_flat_get_tile (int session, int tile, int *x, int *y, int *width, int *height)
{
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION);

  if (call.session != NULL && GIVEN (call, x) && GIVEN (call, y) && GIVEN (call, width) &&
      GIVEN (call, height))
    give_tile (call.session, tile, (int *const[]){x, y, width, height}, &call.error);
  return gg_flat_end (&call);
}

int
gg_flat_get_frame_value (int session, const char *name, long long *value)
{
  static const char *const names[] = {
      "width",  "height",     "channel_count",   "stride_bytes", "size_bytes",
      "output", "id",         "timestamp_ns",    "host_time_ns", "trigger_number",
      "utc_ns", "tile_count", "component_count", "first_row",    "overlap_rows",
      NULL};
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION);
  int place = 0;

  if (call.session != NULL && gg_flat_find_name (name, names, &place, &call.error) &&
      GIVEN (call, value))
    give_frame_value (call.session, place, value, &call.error);
  return gg_flat_end (&call);
}

int
gg_flat_get_chunk (int session, const char *name, double *value)
{
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION);

  if (call.session != NULL && GIVEN (call, name) && GIVEN (call, value)) {
    GG_HOLD (&call.session->frame_lock);
    if (gg_flat_get_image (call.session, &call.error) != NULL &&
        !gg_frame_get_chunk_float (call.session->frame, name, value))
      gg_set_error (&call.error, GG_ERROR_NOT_FOUND, "The frame has no chunk \"%s\"", name);
  }
  return gg_flat_end (&call);
}

/* The current image, if it has statistics of that channel. Needs the frame's lock. */
static GgImage *
get_measured_image (GgFlatSession *session, int channel, GError **error)
{
  GgImage *image = gg_flat_get_image (session, error);

  if (image == NULL)
    return NULL;
  guint count = gg_image_get_statistics_channel_count (image);
  if (count > 0)
    return gg_flat_check_range (channel, 0, count - 1, "channel", error) ? image : NULL;
  gg_set_error (error, GG_ERROR_NOT_FOUND,
                "The frame has no statistics; add stats=on to the pipeline");
  return NULL;
}

int
gg_flat_get_statistic (int session, const char *name, int channel, double *value)
{
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION);
  int statistic = 0;

  if (call.session != NULL &&
      gg_flat_find_name (name, gg_statistic_names, &statistic, &call.error) &&
      GIVEN (call, value)) {
    GG_HOLD (&call.session->frame_lock);
    GgImage *image = get_measured_image (call.session, channel, &call.error);
    if (image != NULL)
      *value = gg_image_get_statistic (image, (guint) channel, (GgStatistic) statistic);
  }
  return gg_flat_end (&call);
}

static void
copy_result (gconstpointer result, gsize size, gpointer array, long long length, GError **error)
{
  if (size <= (gsize) length)
    memcpy (array, result, size);
  else
    gg_set_error (error, GG_ERROR_INVALID, "The result needs %zu bytes, but there are %lld", size,
                  length);
}

int
gg_flat_read_histogram (int session, int channel, void *array, long long length)
{
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION);

  if (call.session != NULL && GIVEN (call, array) && WITHIN (call, length, 0, G_MAXINT64)) {
    GG_HOLD (&call.session->frame_lock);
    GgImage *image = get_measured_image (call.session, channel, &call.error);
    if (image != NULL) {
      guint n_bins = 0;
      const guint32 *bins = gg_image_get_histogram (image, (guint) channel, &n_bins);
      copy_result (bins, n_bins * sizeof *bins, array, length, &call.error);
    }
  }
  return gg_flat_end (&call);
}

static void
read_stage_result (GgFlatSession *session, const char *stage, gpointer array, long long length,
                   int *result_bytes, GError **error)
{
  GG_HOLD (&session->frame_lock);
  GgImage *image = gg_flat_get_image (session, error);
  gsize size = 0;

  if (image == NULL)
    return;
  gconstpointer result = gg_image_get_stage_result (image, stage, &size);
  *result_bytes = (int) size;
  if (result != NULL)
    copy_result (result, size, array, length, error);
  else
    gg_set_error (error, GG_ERROR_NOT_FOUND, "The frame has no result of a stage \"%s\"", stage);
}

int
gg_flat_read_stage_result (int session, const char *stage, void *array, long long length,
                           int *result_bytes)
{
  GgFlatCall call = gg_flat_begin (session, GG_FLAT_SESSION);

  if (call.session != NULL && GIVEN (call, stage) && GIVEN (call, array) &&
      WITHIN (call, length, 0, G_MAXINT64) && GIVEN (call, result_bytes))
    read_stage_result (call.session, stage, array, length, result_bytes, &call.error);
  return gg_flat_end (&call);
}
