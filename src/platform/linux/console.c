#include "platform/console.h"

#include <errno.h>
#include <glib-unix.h>
#include <sys/ioctl.h>

GStrv
gg_console_open (char **argv)
{
  return g_strdupv (argv);
}

gboolean
gg_is_terminal (int fd)
{
  return isatty (fd);
}

guint
gg_count_terminal_columns (void)
{
  struct winsize terminal = {0};
  return ioctl (STDERR_FILENO, TIOCGWINSZ, &terminal) == 0 ? terminal.ws_col : 0;
}

void
gg_survive_broken_pipes (void)
{
  (void) signal (SIGPIPE, SIG_IGN);
}

gboolean
gg_is_broken_pipe (int error_number)
{
  return error_number == EPIPE;
}

void
gg_watch_interrupts (int priority, GSourceFunc func, gpointer data)
{
  g_unix_signal_add_full (priority, SIGINT, func, data, NULL);
  g_unix_signal_add_full (priority, SIGTERM, func, data, NULL);
}

void
gg_watch_user_signal (GSourceFunc func, gpointer data)
{
  g_unix_signal_add (SIGUSR1, func, data);
}
