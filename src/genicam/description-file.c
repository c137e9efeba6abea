#include "genicam/description-file.h"

#include "base/error.h"

#include <gio/gio.h>
#include <libxml/parser.h>
#include <string.h>

#define ZIP_HEADER_BYTES 30
#define ROOT "RegisterDescription"

static GBytes *
read_all (GInputStream *stream, GError **error)
{
  g_autoptr (GString) text = g_string_new ("");
  g_autoptr (GError) cause = NULL;
  char part[16384];
  gssize size = 0;

  while (text->len <= GG_MAX_DESCRIPTION_BYTES &&
         (size = g_input_stream_read (stream, part, sizeof part, NULL, &cause)) > 0)
    g_string_append_len (text, part, size);
  if (size < 0)
    gg_set_error (error, G_IS_FILE_INPUT_STREAM (stream) ? GG_ERROR_IO : GG_ERROR_INVALID,
                  "%s (%s)",
                  cause->code == G_IO_ERROR_PARTIAL_INPUT ? "It is cut short"
                  : G_IS_FILE_INPUT_STREAM (stream)       ? "It cannot be read"
                                                          : "It is damaged",
                  cause->message);
  else if (text->len > GG_MAX_DESCRIPTION_BYTES)
    gg_set_error (error, GG_ERROR_LIMIT, "It is above the limit of 64 MiB unpacked");
  else
    return g_string_free_to_bytes (g_steal_pointer (&text));
  return NULL;
}

static GBytes *
inflate (const guint8 *bytes, gsize size, GZlibCompressorFormat format, GError **error)
{
  g_autoptr (GInputStream) packed =
      g_memory_input_stream_new_from_data (bytes, (gssize) size, NULL);
  g_autoptr (GZlibDecompressor) decompressor = g_zlib_decompressor_new (format);
  g_autoptr (GInputStream) plain =
      g_converter_input_stream_new (packed, G_CONVERTER (decompressor));

  return read_all (plain, error);
}

GBytes *
gg_description_read_file (const char *path, GError **error)
{
  g_autoptr (GFile) place = g_file_new_for_path (path);
  g_autoptr (GError) cause = NULL;
  g_autoptr (GFileInputStream) stream = g_file_read (place, NULL, &cause);

  if (stream != NULL)
    return read_all (G_INPUT_STREAM (stream), error);
  gg_set_error (error, GG_ERROR_IO, "%s", cause->message);
  return NULL;
}

GBytes *
gg_description_unpack (GBytes *file, GError **error)
{
  gsize size = 0;
  const guint8 *bytes = g_bytes_get_data (file, &size);

  if (size >= 2 && bytes[0] == 0x1F && bytes[1] == 0x8B)
    return inflate (bytes, size, G_ZLIB_COMPRESSOR_FORMAT_GZIP, error);
  if (size < ZIP_HEADER_BYTES || memcmp (bytes, "PK\3\4", 4) != 0)
    return g_bytes_ref (file);

  /* The header is followed by a name and an extra field. A method of 0 stores the member plain. */
  gsize start = ZIP_HEADER_BYTES + bytes[26] + 256 * bytes[27] + bytes[28] + 256 * bytes[29];
  start = MIN (start, size);
  return bytes[8] == 0 ? g_bytes_new_from_bytes (file, start, size - start)
                       : inflate (bytes + start, size - start, G_ZLIB_COMPRESSOR_FORMAT_RAW, error);
}

/* Aravis would log a critical, and go on with what it has. This is its own parser, whose limit on
 * depth also keeps Aravis from running out of stack when it frees the description. */
static gboolean
check_markup (const char *xml, GError **error)
{
  xmlInitParser ();
  xmlParserCtxt *parser = xmlNewParserCtxt ();
  xmlDoc *document = xmlCtxtReadMemory (parser, xml, (int) strlen (xml), NULL, NULL,
                                        XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_NONET);
  const xmlError *cause = xmlCtxtGetLastError (parser);
  gboolean is_sound = document != NULL;

  if (!is_sound) {
    g_autofree char *message =
        g_utf8_make_valid (cause && cause->message ? cause->message : "", -1);
    gg_set_error (error, GG_ERROR_INVALID, "Its XML is malformed: line %d: %.200s",
                  cause != NULL ? cause->line : 0, g_strchomp (message));
  }
  xmlFreeDoc (document);
  xmlFreeParserCtxt (parser);
  return is_sound;
}

/* Tools print a title above it, and cameras pad what follows. */
static char *
cut_description (const char *text, gsize size, GError **error)
{
  const char *start = strstr (text, "<" ROOT), *end = start ? g_strrstr (start, "</" ROOT) : NULL;

  if (start == NULL && memchr (text, '\0', size) != NULL)
    gg_set_error (error, GG_ERROR_INVALID,
                  "It has zero bytes, as UTF-16 and binary files do; save it as UTF-8 text");
  else if (start == NULL)
    gg_set_error (error, GG_ERROR_INVALID,
                  "It is neither a twin nor GenICam XML: it has no <" ROOT ">");
  else if (end == NULL || (end = strchr (end, '>')) == NULL)
    gg_set_error (error, GG_ERROR_INVALID, "It is cut short: its XML does not end in </" ROOT ">");
  else
    return g_utf8_make_valid (start, end + 1 - start);
  return NULL;
}

char *
gg_description_cut (const char *text, gsize size, GError **error)
{
  g_autofree char *xml = cut_description (size > 0 ? text : "", size, error);
  return xml != NULL && check_markup (xml, error) ? g_steal_pointer (&xml) : NULL;
}
