/* Another vendor's frame grabber owns a ring of buffers, and the application owns the results. Both
 * are registered once, and every frame then moves by DMA alone. */
#include "sample.h"

#define WIDTH 1000
#define HEIGHT 700
#define DEPTH 4
#define N_FRAMES 50

static guint16 ring[DEPTH][HEIGHT][WIDTH];
static guint8 result[HEIGHT][WIDTH];

/* Stands in for the vendor's call that fills a buffer. */
static void
acquire_and_submit (GgFeed *feed, guint16 *pixels, guint number)
{
  for (int i = 0; i < WIDTH * HEIGHT; i++)
    pixels[i] = (guint16) (1000 + number);
  GgFeedBuffer *buffer = gg_feed_wrap_memory (feed, pixels, sizeof *ring, &error);
  check (buffer != NULL && gg_feed_submit (feed, buffer, &error));
}

int
main (void)
{
  g_autoptr (GgFeed) feed = gg_feed_new (gg_format_parse ("Mono12", NULL), WIDTH, HEIGHT, NULL);
  g_autoptr (GgPipeline) pipeline = gg_pipeline_parse ("window=1000,1255 output=mono8", NULL);
  GgSource *source = gg_feed_get_source (feed);
  g_autoptr (GgStream) stream = gg_stream_new (source, pipeline);

  check (gg_source_register_memory (source, ring, sizeof ring, &error) &&
         gg_source_register_memory (source, result, sizeof result, &error) &&
         gg_stream_start (stream, &error));
  for (guint number = 0; number < DEPTH; number++)
    acquire_and_submit (feed, *ring[number], number);

  for (guint number = 0; number < N_FRAMES; number++) {
    guint16 *reusable = gg_feed_pop_released (feed, GG_WAIT_FOREVER, &error);
    if (number + DEPTH < N_FRAMES)
      acquire_and_submit (feed, reusable, number + DEPTH);

    g_autoptr (GgFrame) frame = gg_stream_pop_frame (stream, GG_WAIT_FOREVER, &error);
    check (frame != NULL &&
           gg_image_download (gg_frame_get_image (frame, NULL), result, sizeof result, 0, &error));
    check (result[0][0] == number && result[HEIGHT - 1][WIDTH - 1] == number);
  }

  g_autofree char *reason = gg_stream_dup_plain_copy_reason (stream);
  g_print ("%d frames are right; plain copies: %s\n", N_FRAMES, reason != NULL ? reason : "none");
  check (gg_source_unregister_memory (source, ring, &error) &&
         gg_source_unregister_memory (source, result, &error));
  return 0;
}
