#include "cli/progress.h"

#include "platform/console.h"

#include <unistd.h>

#define PERIOD_US (100 * G_TIME_SPAN_MILLISECOND)

void
show_progress (Progress *progress, guint64 n_done)
{
  guint64 percent = 100 * n_done / MAX (progress->n_frames, 1);
  gint64 now_us = g_get_monotonic_time ();

  if (percent / 10 == progress->shown_tenths && now_us < progress->shown_us + PERIOD_US)
    return;
  gboolean is_terminal = gg_is_terminal (STDERR_FILENO);
  if (is_terminal || percent / 10 != progress->shown_tenths)
    say ("%s%s %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " frames (%" G_GUINT64_FORMAT "%%)%s",
         is_terminal ? "\r\033[K" : "", progress->verb, n_done, progress->n_frames, percent,
         is_terminal ? "" : "\n");
  progress->shown_us = now_us;
  progress->shown_tenths = percent / 10;
}
