/* What a recorder is asked to do beyond writing every frame as it is. 0 is off. */
#pragma once

#include <gpugrab/recorder.h>

struct GgRecorderOptions {
  gboolean compresses;
  guint64 segment_bytes, cap_bytes;
  gint64 segment_ns;
  gboolean waits_for_events;
  gint64 before_ns, after_ns;
  guint64 history_bytes;
};

static inline gboolean
gg_recorder_options_cut_segments (const GgRecorderOptions *options)
{
  return options->segment_bytes != 0 || options->segment_ns != 0 || options->cap_bytes != 0;
}
