/* Takes a frame, and frees all that it is given through the DLL. Ends with 42 if that works. */
#include <gpugrab/gpugrab.h>

/* Windows's own. Returning from the entry point would end only the first thread. */
__declspec(dllimport) void ExitProcess (unsigned status);

void start (void);

static unsigned
run (void)
{
  GError *failure = NULL;

  if (gg_source_open ("", &failure) != NULL || failure->code != GG_ERROR_INVALID)
    return 1;
  gg_free_error (failure);

  GgSource *source = gg_source_open ("sim", NULL);
  GgCamera *camera = gg_source_get_camera (source);
  GgStream *stream = gg_stream_new (source, NULL);
  char *width = gg_camera_get (camera, "Width", NULL);
  GgFrame *frame =
      gg_stream_start (stream, NULL) ? gg_stream_pop_frame (stream, GG_WAIT_FOREVER, NULL) : NULL;
  gboolean ok = frame != NULL && width[0] == '1' &&
                gg_image_get_width (gg_frame_get_image (frame, NULL)) == 1280;

  gg_free (width);
  gg_free_strings (gg_camera_list_features (camera, NULL));
  gg_frame_unref (frame);
  gg_stream_unref (stream);
  gg_source_unref (source);
  gg_wait_for_cleanup ();
  return ok ? 42 : 2;
}

void
start (void)
{
  ExitProcess (run ());
}
