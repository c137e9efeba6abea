#include "base/text-file.h"

#include "base/error.h"
#include "base/text.h"

#include <gio/gio.h>
#include <string.h>

char *
gg_text_file_read_up_to (const char *path, const char *kind, guint max_mib, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GError) cause = NULL;
  g_autoptr (GFileInputStream) stream = g_file_read (file, NULL, &cause);
  g_autoptr (GString) text = g_string_new (NULL);
  gsize limit = (gsize) max_mib << 20;
  char block[16384];
  gssize size = 0;

  while (stream != NULL && text->len <= limit &&
         (size = g_input_stream_read (G_INPUT_STREAM (stream), block, sizeof block, NULL, &cause)) >
             0)
    g_string_append_len (text, block, size);

  if (cause != NULL)
    gg_set_error (error, GG_ERROR_IO, "%s", cause->message);
  else if (text->len > limit)
    gg_set_error (error, GG_ERROR_LIMIT, "%s is above the limit of %u MiB for %s", path, max_mib,
                  kind);
  else if (strlen (text->str) != text->len)
    gg_set_error (error, GG_ERROR_INVALID,
                  "%s has zero bytes, as UTF-16 and binary files do; save it as UTF-8 text", path);
  else
    return g_strdup (gg_text_skip_mark (text->str));
  return NULL;
}

char *
gg_text_file_read (const char *path, const char *kind, GError **error)
{
  return gg_text_file_read_up_to (path, kind, GG_MAX_TEXT_FILE_BYTES >> 20, error);
}
