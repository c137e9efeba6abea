/* The terminal and signals, for the command line. */
#pragma once

#include <glib.h>

/* Makes the standard streams carry bytes as they are, and a terminal take UTF-8 and escape
 * sequences. Returns the command line in UTF-8. (transfer full) */
GStrv gg_console_open (char **argv);

gboolean gg_is_terminal (int fd);

/* Of standard error's, or 0. */
guint gg_count_terminal_columns (void);

/* Writing to a pipe that nobody reads then fails, rather than ending the process. */
void gg_survive_broken_pipes (void);
gboolean gg_is_broken_pipe (int error_number);

/* Calls `func` from the default main context on Ctrl-C or a request to terminate. Once it has
 * returned G_SOURCE_REMOVE, the next one ends the process. */
void gg_watch_interrupts (int priority, GSourceFunc func, gpointer data);

/* Likewise on SIGUSR1, or Ctrl-Break on Windows. */
void gg_watch_user_signal (GSourceFunc func, gpointer data);
