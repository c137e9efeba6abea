/* What the samples share: ending on an error, and taking one made-up image through a pipeline. */
#pragma once

#include <gpugrab/gpugrab.h>
#include <stdlib.h>
#include <string.h>

static GError *error;

/* Ends the program if the call that was given `&error` has failed; with 77 if it needs a GPU. */
static inline void
check (gboolean ok)
{
  if (ok)
    return;
  g_printerr ("%s\n", error != NULL ? error->message : "The result is wrong");
  exit (g_error_matches (error, GG_ERROR, GG_ERROR_NO_GPU) ? 77 : 1);
}

static inline GgFrame *
process_mono8 (const guint8 *pixels, guint width, guint height, const char *text, GgBackend backend)
{
  g_autoptr (GgPipeline) pipeline = gg_pipeline_parse (text, &error);
  check (pipeline != NULL);
  g_autoptr (GgFeed) feed = gg_feed_new (gg_format_parse ("Mono8", NULL), width, height, NULL);
  g_autoptr (GgStream) stream = gg_stream_new (gg_feed_get_source (feed), pipeline);

  gg_stream_set_backend (stream, backend);
  check (gg_stream_start (stream, &error));
  GgFeedBuffer *buffer = gg_feed_take_buffer (feed, GG_WAIT_FOREVER, &error);
  check (buffer != NULL);
  memcpy (gg_feed_buffer_get_data (buffer), pixels, (gsize) width * height);
  check (gg_feed_submit (feed, buffer, &error));

  GgFrame *frame = gg_stream_pop_frame (stream, GG_WAIT_FOREVER, &error);
  check (frame != NULL);
  return frame;
}
