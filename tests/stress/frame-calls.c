#include "stress/world.h"

static void
inspect_image (GgImage *image)
{
  guint x = 0, y = 0, width = 0, height = 0, n_bins = 0;
  double sensor_x = 0, sensor_y = 0, low = 0, high = 0;

  gsize dimensions[GG_MAX_DIMENSIONS];
  g_assert_cmpuint (gg_image_get_dimensions (image, dimensions), >=, 1);
  gg_image_get_content (image, &x, &y, &width, &height);
  g_assert_true (x + width <= gg_image_get_width (image) &&
                 y + height <= gg_image_get_height (image));
  g_assert_cmpuint (gg_image_get_stride_bytes (image) * height, <=,
                    gg_image_get_size_bytes (image));
  g_assert_nonnull (gg_image_get_device_data (image));
  g_assert_nonnull (gg_pipeline_get_text (gg_image_get_pipeline (image)));
  g_assert_true (!gg_image_is_bgr (image) || gg_image_get_channel_count (image) >= 3);
  gg_image_locate_on_sensor (image, x, y, &sensor_x, &sensor_y);
  gg_image_map_to_sensor (image, x, y, &sensor_x, &sensor_y);
  double box[] = {x, y, sensor_x, sensor_y};
  gg_image_map_points_to_sensor (image, box, 2, box);
  gg_image_map_boxes_to_sensor (image, box, 1, box);
  guint tile = below (gg_image_get_tile_count (image));
  gg_image_get_tile (image, tile, &x, &y, &width, &height);
  gg_image_map_tile_points_to_sensor (image, tile, box, 2, box);
  gg_image_map_tile_boxes_to_sensor (image, tile, box, 1, box);
  gg_image_locate_tile_on_sensor (image, tile, 0, 0, &sensor_x, &sensor_y);
  g_assert_cmpuint (gg_image_get_component_count (image), >=, 1);
  g_assert_cmpint (gg_image_get_first_row (image) + gg_image_get_overlap_rows (image), >=, 0);
  gg_image_get_window (image, &low, &high);
  g_assert_cmpfloat (low, <, high);
  for (guint c = 0; c < gg_image_get_statistics_channel_count (image); c++) {
    g_assert_nonnull (gg_image_get_histogram (image, c, &n_bins));
    g_assert_cmpfloat (gg_image_get_statistic (image, c, GG_STATISTIC_MINIMUM), <=,
                       gg_image_get_statistic (image, c, GG_STATISTIC_MAXIMUM));
  }
  for (guint i = 0; i < gg_image_get_stage_count (image); i++)
    g_assert_cmpint (gg_image_get_stage_duration_ns (image, gg_image_get_stage_name (image, i)), >=,
                     -1);
}

/* Cameras send their number as a chunk, feeds as a trigger number, and the replay as its id. */
static void
require_counter_pattern (GgFrame *frame, const guint8 *pixels)
{
  GgImage *image = gg_frame_get_image (frame, GG_MAIN_PIPELINE);
  const guint32 *tally = gg_image_get_stage_result (image, "tally", NULL);
  gsize size = (gsize) gg_image_get_width (image) * gg_image_get_height (image);
  gint64 number = pixels[0];
  guint32 sum = 0;

  if (gg_image_get_width (image) == LINE_WIDTH)
    number = (gint64) (gg_frame_get_trigger_number (frame) > 0 ? gg_frame_get_trigger_number (frame)
                                                               : gg_frame_get_id (frame));
  gg_frame_get_chunk_integer (frame, "ChunkCounterValue", &number);
  for (gsize i = 0; i < size; sum += pixels[i++])
    if (pixels[i] != (i + (guint64) number) % 251)
      g_error ("Byte %zu of frame %d is %u; its id is %d, it has %u chunks, and %ux%u of %s", i,
               (int) number, pixels[i], (int) gg_frame_get_id (frame),
               gg_frame_get_chunk_count (frame), gg_image_get_width (image),
               gg_image_get_height (image), gg_format_get_name (gg_frame_get_format (frame)));
  g_assert_true (tally == NULL || tally[0] == sum);
  g_atomic_int_inc (&world.n_checked);
}

void
inspect_frame (GgFrame *frame)
{
  GgImage *image = gg_frame_get_image (frame, GG_MAIN_PIPELINE);
  GgImage *side = gg_frame_get_image (frame, "side");
  gsize size = gg_image_get_size_bytes (image);
  g_autofree guint8 *pixels = g_malloc (size);
  GError *error = NULL;
  guint width = 0, height = 0;
  double value = 0;
  guint8 last = 0;

  gg_frame_get_region (frame, NULL, NULL, &width, &height);
  g_assert_cmpuint (gg_frame_get_payload_bytes (frame), >=, (gsize) width * height);
  g_assert_true (gg_frame_get_host_time_ns (frame) > 0 && gg_frame_get_timestamp_ns (frame) > 0);
  g_assert_cmpint (gg_frame_get_duration_ns (frame, below (GG_DURATION_TOTAL + 1)), >=, -1);
  g_assert_true ((gg_frame_get_gpu (frame) < 0) == test_backend_is ("cpu"));
  for (guint i = 0; i < gg_frame_get_chunk_count (frame); i++)
    g_assert_true (gg_frame_get_chunk_float (frame, gg_frame_get_chunk_name (frame, i), &value));
  inspect_image (image);
  if (side != NULL)
    inspect_image (side);

  /* NULL is the default stream, which the fake device does not have. */
  if (!test_backend_is ("fake") && below (4) == 0)
    TRY (gg_frame_add_cuda_stream (frame, NULL, &error));
  if (!gg_image_download (image, pixels, size, 0, &error)) {
    g_assert_error (error, GG_ERROR, GG_ERROR_LIMIT);
    g_error_free (error);
    return;
  }
  if (TRY (gg_image_download_part (image, size - 1, &last, 1, &error)))
    g_assert_cmpuint (last, ==, pixels[size - 1]);
  if (gg_image_get_host_data (image) != NULL)
    g_assert_cmpmem (gg_image_get_host_data (image), size, pixels, size);
  if (gg_image_get_output (image) == GG_OUTPUT_RAW ||
      g_strcmp0 (gg_format_get_name (gg_frame_get_format (frame)), "Mono8") == 0)
    require_counter_pattern (frame, pixels);
}

void
take_frame (void)
{
  g_autoptr (GgStream) stream = LOOK (&world.streams[below (N_STREAMS)], gg_stream_ref);
  GgFrame *frame = NULL;
  GError *error = NULL;

  if (stream != NULL && TRY (frame = gg_stream_pop_frame (stream, below (3) * 5000, &error))) {
    inspect_frame (frame);
    PUT (&world.frames[below (N_HELD)], frame, gg_frame_unref);
  }
}

void
release_frame (void)
{
  Place *place = &world.frames[below (N_HELD)];
  g_autoptr (GgFrame) frame = below (3) > 0 ? swap (place, NULL) : LOOK (place, gg_frame_ref);

  if (frame != NULL)
    inspect_frame (frame);
}
