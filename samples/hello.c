/* Streams 30 frames from a camera, `sim` unless one is named, to a callback.
 * Build: cc hello.c $(pkg-config --cflags --libs gpugrab) */
#include <gpugrab/gpugrab.h>

static void
on_frame (GgStream *stream, GgFrame *frame, gpointer loop)
{
  GgImage *image = gg_frame_get_image (frame, NULL);

  g_print ("frame %" G_GUINT64_FORMAT ": %ux%u RGB at %p\n", gg_frame_get_id (frame),
           gg_image_get_width (image), gg_image_get_height (image),
           gg_image_get_device_data (image));
  if (gg_stream_get_counter (stream, GG_COUNTER_DELIVERED) == 30)
    g_main_loop_quit (loop);
}

static void
on_state (GgStream *stream G_GNUC_UNUSED, GgState state, const GError *error, gpointer loop)
{
  if (error != NULL)
    g_printerr ("%s\n", error->message);
  if (state == GG_STATE_FAILED)
    g_main_loop_quit (loop);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GgSource) source = gg_source_open (argc > 1 ? argv[1] : "sim", &error);
  if (source == NULL) {
    g_printerr ("%s\n", error->message);
    return 1;
  }

  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  g_autoptr (GgPipeline) pipeline = gg_pipeline_parse ("output=rgb8", NULL);
  g_autoptr (GgStream) stream = gg_stream_new (source, pipeline);
  gg_stream_attach (stream, NULL, on_frame, loop, NULL);
  gg_stream_attach_state (stream, NULL, on_state, loop, NULL);
  gg_stream_start_async (stream, NULL, NULL, NULL);
  g_main_loop_run (loop);
  return gg_stream_get_state (stream) == GG_STATE_FAILED;
}
