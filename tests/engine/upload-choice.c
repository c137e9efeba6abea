/* The upload that a start chooses by timing must not show in the pixels. */
#include "support/fake-device.h"
#include "support/streams.h"

typedef struct {
  const char *format, *pipeline;
} Case;

static const Case same_both_ways[] = {
    {"Mono8", ""},
    {"Mono8", "output=mono16 flip=h"},
    {"Mono10p", "output=mono16"},
    {"Mono12p", "output=mono8 rotate=90"},
    {"Mono16", "crop=64x32+8+3"},
    {"BayerRG8", ""},
    {"BayerRG8", "output=raw"},
    {"BayerGR8", "output=rgb16 flip=v"},
    {"BayerGB8", "demosaic=bilinear output=rgba8 rotate=270"},
    {"BayerBG12p", "output=bgr8"},
    {"RGB8", "output=bgr8"},
};

static const Case rounded[] = {
    {"Mono8", "resize=60x20"},
    {"Mono8", "gamma=2.2"},
    {"Mono12p", "window=100,3000"},
    {"Mono8", "undistort=150,150,96,24,-0.3,0,0,0"},
    {"Mono8", "output=mono32f"},
    {"BayerRG8", "gamma=srgb rotate=90 resize=30x80 output=mono32f std=0.5"},
    {"BayerRG8", "black=9"},
    {"BayerRG8", "balance=1.5,1,1.25"},
    {"BayerRG8", "matrix=1.2,-0.1,-0.1,0,1,0,0,0,1"},
    {"BayerRG8", "sharpen=1"},
    {"BayerRG8", "demosaic=bin2"},
    {"BayerRG8", "output=mono8"},
    {"BayerRG8", "output=nv12"},
    {"YUV422_8", ""},
    {"Polarized8", "polar=aolp"},
};

static Line
start_case (const Case *c, GgUpload upload)
{
  GgFeed *feed = gg_feed_new (gg_format_parse (c->format, NULL), LINE_WIDTH, LINE_HEIGHT, NULL);
  Line line = {.feed = feed, .stream = new_stream (gg_feed_get_source (feed), c->pipeline)};

  gg_stream_set_upload (line.stream, upload);
  start_line (&line);
  return line;
}

static GBytes *
process_noise (const Case *c, GgUpload upload)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (test_seed ());
  g_auto (Line) line = start_case (c, upload);
  GgFeedBuffer *buffer = gg_feed_take_buffer (line.feed, PATIENCE_US, &test_error);

  OK (buffer);
  guint8 *bytes = gg_feed_buffer_get_data (buffer);
  for (gsize i = 0; i < gg_feed_buffer_get_size_bytes (buffer); i++)
    bytes[i] = (guint8) g_rand_int (random);
  OK (gg_feed_submit (line.feed, buffer, &test_error));
  g_autoptr (GgFrame) frame = next_frame (line.stream);
  return g_bytes_new (host_pixels (frame),
                      gg_image_get_size_bytes (gg_frame_get_image (frame, NULL)));
}

static void
require_choice (const Case *c, GgUpload wish, GgUpload wanted)
{
  g_auto (Line) line = start_case (c, wish);

  REQUIRE (gg_stream_get_upload (line.stream) == wanted, "%s \"%s\" has the other upload",
           c->format, c->pipeline);
}

START_TEST (what_a_trial_decides_has_the_same_bytes_both_ways)
{
  for (const Case *c = same_both_ways; c < same_both_ways + G_N_ELEMENTS (same_both_ways); c++) {
    g_autoptr (GBytes) copied = process_noise (c, GG_UPLOAD_DMA),
                       mapped = process_noise (c, GG_UPLOAD_MAPPED);
    REQUIRE (g_bytes_equal (copied, mapped), "%s \"%s\" differs", c->format, c->pipeline);
  }
}
END_TEST

START_TEST (what_rounds_is_mapped_only_on_request)
{
  if (!test_backend_is ("fake"))
    return;
  *fake_get_machine () = (FakeMachine){1, GG_UPLOAD_AUTO, .copy_us = 3000};
  for (const Case *c = rounded; c < rounded + G_N_ELEMENTS (rounded); c++) {
    require_choice (c, GG_UPLOAD_AUTO, GG_UPLOAD_DMA);
    require_choice (c, GG_UPLOAD_MAPPED, GG_UPLOAD_MAPPED);
  }
}
END_TEST

START_TEST (the_rest_is_mapped_where_that_is_faster)
{
  if (!test_backend_is ("fake"))
    return;
  *fake_get_machine () = (FakeMachine){1, GG_UPLOAD_AUTO, .copy_us = 3000};
  for (const Case *c = same_both_ways; c < same_both_ways + G_N_ELEMENTS (same_both_ways); c++)
    require_choice (c, GG_UPLOAD_AUTO, GG_UPLOAD_MAPPED);
}
END_TEST

TEST_MAIN (0, what_a_trial_decides_has_the_same_bytes_both_ways,
           what_rounds_is_mapped_only_on_request, the_rest_is_mapped_where_that_is_faster)
