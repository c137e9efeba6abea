#include "base/error.h"

#include "base/text.h"

static char *format_printably (const char *format, va_list arguments) G_GNUC_PRINTF (1, 0);

static char *
format_printably (const char *format, va_list arguments)
{
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  g_auto (GStrv) lines = g_strsplit (text, "\n", 0);

  for (char **line = lines; *line != NULL; line++) {
    g_autofree char *raw = *line;
    *line = gg_text_make_printable (raw);
  }
  return g_strjoinv ("\n", lines);
}

void
gg_set_error (GError **error, int code, const char *format, ...)
{
  va_list arguments;

  if (error == NULL)
    return;
  va_start (arguments, format);
  g_autofree char *message = format_printably (format, arguments);
  va_end (arguments);
  g_set_error_literal (error, GG_ERROR, code, message);
}

void
gg_prefix_error (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *prefix = format_printably (format, arguments);
  va_end (arguments);
  g_prefix_error (error, "%s", prefix);
}
