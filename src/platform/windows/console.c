#include "platform/console.h"

#include "platform/windows/win32.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_WATCHES 8

/* Windows calls a handler on a thread of its own. */
static struct {
  GSource *source;
  gboolean is_interrupt;
} watches[MAX_WATCHES];
static gint n_watches;

static UINT code_page_before;

static void
restore_code_page (void)
{
  SetConsoleOutputCP (code_page_before);
}

GStrv
gg_console_open (char **argv G_GNUC_UNUSED)
{
  HANDLE terminal = GetStdHandle (STD_ERROR_HANDLE);
  DWORD mode = 0;

  (void) _setmode (_fileno (stdin), _O_BINARY);
  (void) _setmode (_fileno (stdout), _O_BINARY);
  (void) _setmode (_fileno (stderr), _O_BINARY);
  (void) setvbuf (stderr, NULL, _IONBF, 0);
  if (GetConsoleMode (terminal, &mode))
    SetConsoleMode (terminal, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  code_page_before = GetConsoleOutputCP ();
  if (SetConsoleOutputCP (CP_UTF8))
    (void) atexit (restore_code_page);
  return g_win32_get_command_line ();
}

/* isatty() would also say so of NUL. */
gboolean
gg_is_terminal (int fd)
{
  DWORD mode = 0;
  return GetConsoleMode ((HANDLE) _get_osfhandle (fd), &mode) != 0;
}

guint
gg_count_terminal_columns (void)
{
  CONSOLE_SCREEN_BUFFER_INFO screen;

  return GetConsoleScreenBufferInfo (GetStdHandle (STD_ERROR_HANDLE), &screen)
             ? (guint) (screen.srWindow.Right - screen.srWindow.Left + 1)
             : 0;
}

/* Windows has no signal for them. */
void
gg_survive_broken_pipes (void)
{
}

/* The C runtime has EINVAL for a pipe that is being closed. */
gboolean
gg_is_broken_pipe (int error_number)
{
  return error_number == EPIPE || error_number == EINVAL;
}

static gboolean
wake_watches (gboolean is_interrupt)
{
  gboolean is_watched = FALSE;

  for (int i = 0; i < g_atomic_int_get (&n_watches); i++)
    if (watches[i].is_interrupt == is_interrupt && !g_source_is_destroyed (watches[i].source)) {
      g_source_set_ready_time (watches[i].source, 0);
      is_watched = TRUE;
    }
  return is_watched;
}

static BOOL WINAPI
on_console_event (DWORD event)
{
  gboolean is_watched = (event == CTRL_BREAK_EVENT && wake_watches (FALSE)) || wake_watches (TRUE);

  /* When the window closes, returning ends the process. Windows grants five seconds. */
  if (is_watched && event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT)
    Sleep (INFINITE);
  return is_watched;
}

static gboolean
dispatch (GSource *source, GSourceFunc func, gpointer data)
{
  g_source_set_ready_time (source, -1);
  return func (data);
}

static void
watch (gboolean is_interrupt, int priority, GSourceFunc func, gpointer data)
{
  static GSourceFuncs funcs = {.dispatch = dispatch};
  g_return_if_fail (n_watches < MAX_WATCHES);
  GSource *source = g_source_new (&funcs, sizeof (GSource));

  g_source_set_priority (source, priority);
  g_source_set_callback (source, func, data, NULL);
  g_source_attach (source, NULL);
  watches[n_watches].source = source;
  watches[n_watches].is_interrupt = is_interrupt;
  if (g_atomic_int_add (&n_watches, 1) == 0)
    SetConsoleCtrlHandler (on_console_event, TRUE);
}

void
gg_watch_interrupts (int priority, GSourceFunc func, gpointer data)
{
  watch (TRUE, priority, func, data);
}

void
gg_watch_user_signal (GSourceFunc func, gpointer data)
{
  watch (FALSE, G_PRIORITY_DEFAULT, func, data);
}
