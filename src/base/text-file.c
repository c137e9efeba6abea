#include "base/text-file.h"

#include "base/error.h"
#include "base/text.h"

#include <gio/gio.h>
#include <string.h>

char *
gg_text_file_read (const char *path, const char *kind, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GError) cause = NULL;
  g_autoptr (GFileInputStream) stream = g_file_read (file, NULL, &cause);
  g_autofree char *text = g_malloc0 (GG_MAX_TEXT_FILE_BYTES + 2);
  gsize size = 0;

  if (stream == NULL || !g_input_stream_read_all (G_INPUT_STREAM (stream), text,
                                                  GG_MAX_TEXT_FILE_BYTES + 1, &size, NULL, &cause))
    gg_set_error (error, GG_ERROR_IO, "%s", cause->message);
  else if (size > GG_MAX_TEXT_FILE_BYTES)
    gg_set_error (error, GG_ERROR_LIMIT, "%s is above the limit of 16 MiB for %s", path, kind);
  else if (strlen (text) != size)
    gg_set_error (error, GG_ERROR_INVALID,
                  "%s has zero bytes, as UTF-16 and binary files do; save it as UTF-8 text", path);
  else
    return g_strdup (gg_text_skip_mark (text));
  return NULL;
}
