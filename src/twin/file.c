/* docs/simulator.md describes the format. */
#include "twin/file.h"

#include "base/error.h"
#include "base/text.h"

#include <gio/gio.h>
#include <string.h>

#define SIGNATURE "gpugrab twin "
#define VERSION 1
#define LINE_ENDS "\r\n"
#define LINE_BYTES 32

static gboolean
read_register_line (char *line, GgRegisters *registers)
{
  char *space = strchr (g_strstrip (line), ' ');
  guint8 bytes[LINE_BYTES];
  guint64 address = 0;

  if (space == NULL)
    return line[0] == '\0';
  *space = '\0';
  gsize size = MIN (strlen (space + 1) / 2, sizeof bytes);
  return g_ascii_string_to_unsigned (line, 16, 0, G_MAXINT64, &address, NULL) &&
         gg_text_to_bytes (space + 1, bytes, size) &&
         gg_registers_write (registers, address, bytes, size);
}

/* Leaves `*text` at the description. */
static gboolean
read_registers (const char **text, GgRegisters *registers, GError **error)
{
  guint64 version = g_ascii_strtoull (*text + strlen (SIGNATURE), NULL, 10);

  if (version != VERSION)
    return gg_fail (error, GG_ERROR_UNSUPPORTED,
                    "It is a twin of version %" G_GUINT64_FORMAT ", and this gpugrab reads %d",
                    version, VERSION);
  for (guint number = 2; (*text = strpbrk (*text, LINE_ENDS)) != NULL; number++) {
    *text += g_str_has_prefix (*text, "\r\n");
    if (*++*text == '<')
      return TRUE;
    g_autofree char *line = g_strndup (*text, strcspn (*text, LINE_ENDS));
    if (!read_register_line (line, registers) && strpbrk (*text, LINE_ENDS) != NULL)
      return gg_fail (error, GG_ERROR_INVALID,
                      "Line %u is not an address and up to %d bytes in hexadecimal, or the "
                      "registers are above 16 MiB",
                      number, LINE_BYTES);
  }
  return gg_fail (error, GG_ERROR_INVALID, "It is cut short before its description");
}

static GgTwinFile *
parse (GBytes *contents, GError **error)
{
  g_autoptr (GgTwinFile) file = g_new0 (GgTwinFile, 1);
  gsize size = 0;
  const char *first = g_bytes_get_data (contents, &size);
  const char *text = first = size > 0 ? first : "";

  file->registers = gg_registers_new ();
  const char *signature = g_strstr_len (text, (gssize) strcspn (text, "<"), SIGNATURE);
  text = signature != NULL ? signature : text;
  if (signature != NULL && !read_registers (&text, file->registers, error))
    return NULL;
  file->xml = gg_description_cut (text, size - (gsize) (text - first), error);
  return file->xml != NULL ? g_steal_pointer (&file) : NULL;
}

GgTwinFile *
gg_twin_file_read (const char *path, GError **error)
{
  g_autoptr (GBytes) packed = gg_description_read_file (path, error);
  g_autoptr (GBytes) contents = packed != NULL ? gg_description_unpack (packed, error) : NULL;
  GgTwinFile *file = contents != NULL ? parse (contents, error) : NULL;
  if (file == NULL)
    gg_prefix_error (error, "%s: ", path);
  return file;
}

void
gg_twin_file_free (GgTwinFile *file)
{
  g_clear_pointer (&file->registers, gg_registers_free);
  g_free (file->xml);
  g_free (file);
}

static void
add_lines (guint64 address, const guint8 *bytes, gsize size, gpointer text)
{
  for (gsize at = 0; at < size; at += LINE_BYTES) {
    g_autofree char *digits = gg_text_from_bytes (bytes + at, MIN (size - at, LINE_BYTES));
    g_string_append_printf (text, "%08" G_GINT64_MODIFIER "x %s\n", address + at,
                            digits + strlen ("0x"));
  }
}

gboolean
gg_twin_file_write (const GgTwinFile *file, const char *path, GError **error)
{
  g_autoptr (GString) text = g_string_new (SIGNATURE G_STRINGIFY (VERSION) "\n");
  g_autoptr (GOutputStream) packed = g_memory_output_stream_new_resizable ();
  g_autoptr (GZlibCompressor) compressor =
      g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, -1);
  g_autoptr (GOutputStream) plain =
      g_converter_output_stream_new (packed, G_CONVERTER (compressor));
  GMemoryOutputStream *result = G_MEMORY_OUTPUT_STREAM (packed);
  g_autoptr (GError) cause = NULL;

  gg_registers_for_each_run (file->registers, add_lines, text);
  g_string_append (text, file->xml + strcspn (file->xml, "<"));
  return (g_output_stream_write_all (plain, text->str, text->len, NULL, NULL, &cause) &&
          g_output_stream_close (plain, NULL, &cause) &&
          g_file_set_contents (path, g_memory_output_stream_get_data (result),
                               (gssize) g_memory_output_stream_get_data_size (result), &cause)) ||
         gg_fail (error, GG_ERROR_IO, "%s", cause->message);
}
