#include "cli/cli.h"

#include "platform/console.h"

#include <stdio.h>

int
exit_status_for (const GError *error)
{
  gboolean is_failure = error->domain == GG_ERROR &&
                        (error->code == GG_ERROR_CAMERA || error->code == GG_ERROR_GPU ||
                         error->code == GG_ERROR_TIMEOUT || error->code == GG_ERROR_GPU_LOST ||
                         error->code == GG_ERROR_NO_MEMORY);
  return is_failure ? EXIT_FAILED : EXIT_BAD_INPUT;
}

void
say (const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  (void) fputs (text, stderr);
}

/* Once removed, the source leaves a second signal its default action. */
static gboolean
on_signal (gpointer loop)
{
  g_main_loop_quit (loop);
  return G_SOURCE_REMOVE;
}

void
quit_on_signals (GMainLoop *loop)
{
  gg_watch_interrupts (G_PRIORITY_HIGH, on_signal, g_main_loop_ref (loop));
}
