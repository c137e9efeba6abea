/* Stands in for video-gstreamer.c. */
#include "cli/export/sequence.h"

Sequence *
new_mp4 (const Target *target G_GNUC_UNUSED, GError **error)
{
  gg_set_error (error, GG_ERROR_UNSUPPORTED,
                "this gpugrab was built without GStreamer, which video needs");
  return NULL;
}

Sequence *
new_mkv (const Target *target, GError **error)
{
  return new_mp4 (target, error);
}
