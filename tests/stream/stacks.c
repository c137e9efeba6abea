/* Images that are several: tiles, and the components of polar=. */
#include "support/stages.h"

/* Three across and two down, of which the last of each are moved back into the frame. */
#define TILES "tiles=80x30+8"
#define TILE_BYTES ((gsize) 80 * 30)

static void
require_tile (GgImage *image, guint tile, const guint8 *pixels, gsize stride, guint height)
{
  static const guint lefts[] = {0, 72, 120}, tops[] = {0, 20};
  guint left = 0, top = 0, width = 0, full_height = 0;

  gg_image_get_tile (image, tile, &left, &top, &width, &full_height);
  ck_assert (left == lefts[tile % 3] && top == tops[tile / 3] && width == 80 && full_height == 30);
  for (guint y = 0; y < height; y++)
    require_counter (pixels + y * stride, width, 1 + (top + y) * LINE_WIDTH + left);
}

START_TEST (tiles_follow_each_other_and_map_back)
{
  g_auto (Line) line = new_line (TILES);
  static guint8 padded[6 * 30 * 100];
  gsize dimensions[GG_MAX_DIMENSIONS];
  double box[] = {0, 0, 80, 30}, point[] = {1, 2};

  start_line (&line);
  submit_frame (&line);
  g_autoptr (GgFrame) frame = next_frame (line.stream);
  GgImage *image = gg_frame_get_image (frame, NULL);
  ck_assert (gg_image_get_tile_count (image) == 6 && gg_image_get_component_count (image) == 1);
  ck_assert_uint_eq (gg_image_get_dimensions (image, dimensions), 3);
  ck_assert (dimensions[0] == 6 && dimensions[1] == 30 && dimensions[2] == 80);
  OK (gg_image_download (image, padded, sizeof padded, 100, &test_error));
  for (guint tile = 0; tile < 6; tile++) {
    require_tile (image, tile, host_pixels (frame) + tile * TILE_BYTES, 80, 30);
    require_tile (image, tile, padded + (gsize) tile * 30 * 100, 100, 30);
  }

  gg_image_map_tile_boxes_to_sensor (image, 5, box, 1, box);
  ck_assert (box[0] == 120 && box[1] == 20 && box[2] == 200 && box[3] == 50);
  gg_image_map_tile_points_to_sensor (image, 4, point, 1, point);
  ck_assert_double_eq_tol (point[0], 73, 1e-9);
  ck_assert_double_eq_tol (point[1], 22, 1e-9);
}
END_TEST

START_TEST (a_stage_gets_the_whole_stack_and_an_output_for_each_tile)
{
  register_test_stages ();
  g_auto (Line) line = new_line (TILES " stage=invert stage=invert");
  gsize dimensions[GG_MAX_DIMENSIONS];

  OK (set_pipeline (line.stream, "halved", TILES " stage=top"));
  start_line (&line);
  submit_frame (&line);
  g_autoptr (GgFrame) frame = next_frame (line.stream);
  require_tile (gg_frame_get_image (frame, NULL), 5, host_pixels (frame) + 5 * TILE_BYTES, 80, 30);

  GgImage *halved = gg_frame_get_image (frame, "halved");
  ck_assert_uint_eq (gg_image_get_size_bytes (halved), 3 * TILE_BYTES);
  ck_assert_uint_eq (gg_image_get_dimensions (halved, dimensions), 3);
  ck_assert (dimensions[0] == 6 && dimensions[1] == 15 && dimensions[2] == 80);
  ck_assert_mem_eq (gg_image_get_host_data (halved), host_pixels (frame), 3 * TILE_BYTES);
}
END_TEST

TEST_MAIN (NEEDS_NOTHING, tiles_follow_each_other_and_map_back,
           a_stage_gets_the_whole_stack_and_an_output_for_each_tile)
