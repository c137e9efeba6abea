#include "record/options.h"

#define MAX_US (36525 * G_TIME_SPAN_DAY)

GgRecorderOptions *
gg_recorder_options_new (void)
{
  return g_new0 (GgRecorderOptions, 1);
}

void
gg_recorder_options_free (GgRecorderOptions *options)
{
  g_free (options);
}

void
gg_recorder_options_set_compression (GgRecorderOptions *options, gboolean compresses)
{
  g_return_if_fail (options != NULL);
  options->compresses = compresses;
}

void
gg_recorder_options_set_segments (GgRecorderOptions *options, gint64 duration_us, guint64 bytes,
                                  guint64 cap_bytes)
{
  g_return_if_fail (options != NULL);
  options->segment_ns = 1000 * CLAMP (duration_us, 0, MAX_US);
  options->segment_bytes = bytes;
  options->cap_bytes = cap_bytes;
}

void
gg_recorder_options_set_events (GgRecorderOptions *options, gint64 before_us, gint64 after_us,
                                guint64 memory_bytes)
{
  g_return_if_fail (options != NULL);
  options->before_ns = 1000 * CLAMP (before_us, 0, MAX_US);
  options->after_ns = 1000 * CLAMP (after_us, 0, MAX_US);
  options->waits_for_events = options->before_ns > 0 || options->after_ns > 0;
  options->history_bytes = memory_bytes;
}
