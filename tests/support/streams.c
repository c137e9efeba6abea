#include "support/streams.h"

#include "stream/stream.h"
#include "support/fake-device.h"

GgStream *
new_stream (GgSource *source, const char *pipeline)
{
  GgStream *stream = gg_stream_new (source, NULL);

  gg_stream_set_device_opener (stream, test_device_opener ());
  gg_stream_set_host_copy (stream, TRUE);
  OK (set_pipeline (stream, GG_MAIN_PIPELINE, pipeline));
  return stream;
}

gboolean
set_pipeline (GgStream *stream, const char *name, const char *text)
{
  g_autoptr (GgPipeline) pipeline = gg_pipeline_parse (text, &test_error);
  return pipeline != NULL && gg_stream_set_pipeline (stream, name, pipeline, &test_error);
}

GgFrame *
next_frame (GgStream *stream)
{
  GgFrame *frame = gg_stream_pop_frame (stream, PATIENCE_US, &test_error);
  OK (frame);
  return frame;
}

const guint8 *
host_pixels (GgFrame *frame)
{
  GgImage *image = gg_frame_get_image (frame, NULL);

  fake_note_host_access (gg_image_get_host_data (image), gg_image_get_size_bytes (image), FALSE);
  return gg_image_get_host_data (image);
}

guint64
counted (GgStream *stream, GgCounter counter)
{
  return gg_stream_get_counter (stream, counter);
}

guint64
count_all (GgStream *stream)
{
  guint64 sum = 0;
  for (GgCounter counter = 0; counter <= GG_COUNTER_CANCELLED; counter++)
    sum += counted (stream, counter);
  return sum;
}

void
fill_counter (guint8 *bytes, gsize size, guint64 number)
{
  fake_note_host_access (bytes, size, TRUE);
  for (gsize i = 0; i < size; i++)
    bytes[i] = (guint8) ((i + number) % 251);
}

void
require_counter (const guint8 *bytes, gsize size, guint64 number)
{
  for (gsize i = 0; i < size; i++)
    REQUIRE (bytes[i] == (i + number) % 251, "Byte %zu of frame %u is %u", i, (guint) number,
             bytes[i]);
}

Line
new_line (const char *pipeline)
{
  GgFeed *feed = gg_feed_new (gg_format_parse ("Mono8", NULL), LINE_WIDTH, LINE_HEIGHT, NULL);
  Line line = {.feed = feed, .stream = new_stream (gg_feed_get_source (feed), pipeline)};

  gg_stream_set_buffer_count (line.stream, 4);
  gg_stream_set_slot_count (line.stream, 4);
  return line;
}

void
start_line (Line *line)
{
  line->n_submitted = 0;
  OK (gg_stream_start (line->stream, &test_error));
}

gboolean
submit_frame (Line *line)
{
  GgFeedBuffer *buffer = gg_feed_take_buffer (line->feed, PATIENCE_US, NULL);
  if (buffer == NULL)
    return FALSE;

  fill_counter (gg_feed_buffer_get_data (buffer), LINE_BYTES, line->n_submitted + 1);
  gboolean ok = gg_feed_submit (line->feed, buffer, NULL);
  line->n_submitted += (guint64) ok;
  return ok;
}

static gpointer
produce (gpointer data)
{
  Line *line = data;
  while (line->n_submitted < line->n_wanted && submit_frame (line))
    ;
  return NULL;
}

void
produce_frames (Line *line, guint64 count)
{
  line->n_wanted = line->n_submitted + count;
  line->producer = g_thread_new ("producer", produce, line);
}

void
join_producer (Line *line)
{
  if (line->producer != NULL)
    g_thread_join (g_steal_pointer (&line->producer));
}

void
clear_line (Line *line)
{
  g_clear_pointer (&line->stream, gg_stream_unref);
  join_producer (line);
  g_clear_pointer (&line->feed, gg_feed_unref);
}

GgFrame *
expect_frame (Line *line, guint64 id)
{
  GgFrame *frame = next_frame (line->stream);

  REQUIRE (gg_frame_get_id (frame) == id, "Frame %u came for %u", (guint) gg_frame_get_id (frame),
           (guint) id);
  require_counter (host_pixels (frame), LINE_BYTES, id);
  return frame;
}
