/* index.csv */
#include "record/format.h"

#include "base/error.h"
#include "base/text.h"

#include <errno.h>
#include <libdeflate.h>
#include <string.h>

#define MAX_CHUNK_NAME 128
#define CHECKSUM_DIGITS 8
#define MAX_TITLE_LINES 16

enum {
  OFFSET,
  BYTES,
  ID,
  TIMESTAMP,
  HOST_TIME,
  TRIGGER,
  WIDTH,
  HEIGHT,
  X,
  Y,
  ROW_BITS,
  FORMAT_CODE,
  FORMAT,
  CHUNKS,
  CHECKSUM,
  N_COLUMNS
};

/* The checksum is last and of one length, so that a line that was cut short never passes for whole.
 */
static const char *const columns[N_COLUMNS + 1] = {
    "offset", "bytes", "id", "timestamp_ns", "host_time_ns", "trigger_number", "width",
    "height", "x",     "y",  "row_bits",     "format_code",  "format",         "chunks",
    "crc32",  NULL};

guint32
gg_recording_checksum (gconstpointer data, gsize size)
{
  return libdeflate_crc32 (0, data, size);
}

char *
gg_index_make_header (void)
{
  g_autofree char *names = g_strjoinv (",", (char **) columns);
  return g_strconcat (names, "\n", NULL);
}

static void
add_chunk (const GgChunk *chunk, GString *line)
{
  char name[MAX_CHUNK_NAME + 1], number[G_ASCII_DTOSTR_BUF_SIZE];

  g_strlcpy (name, chunk->name, sizeof name);
  g_strcanon (name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", '_');
  if (chunk->is_integer) {
    g_string_append_printf (line, "%s=%" G_GINT64_FORMAT, name, chunk->integer);
    return;
  }
  g_ascii_dtostr (number, sizeof number, chunk->real);
  g_string_append_printf (line, "%s=%s%s", name, number,
                          strpbrk (number, ".en") != NULL ? "" : ".0");
}

void
gg_index_make_line (const GgRawFrame *raw, guint64 offset, guint32 checksum, GString *line)
{
  const GgLayout *layout = &raw->layout;
  const guint64 numbers[] = {offset,
                             raw->size,
                             raw->id,
                             raw->timestamp_ns,
                             (guint64) raw->host_time_ns,
                             raw->trigger_number,
                             layout->width,
                             layout->height,
                             layout->x,
                             layout->y,
                             layout->row_bits};

  g_string_truncate (line, 0);
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    g_string_append_printf (line, "%" G_GUINT64_FORMAT ",", numbers[i]);
  g_string_append_printf (line, "0x%08X,%s,", layout->format,
                          layout->info != NULL ? layout->info->name : "");
  for (guint i = 0; i < raw->n_chunks; i++)
    add_chunk (&raw->chunks[i], i > 0 ? g_string_append_c (line, ' ') : line);
  g_string_append_printf (line, ",0x%08X\n", checksum);
}

static gboolean
refuse (int column, const char *text, GError **error)
{
  g_autofree char *printable = gg_text_make_printable (text);
  return gg_fail (error, GG_ERROR_INVALID, "\"%.40s\" is no value for %s", printable,
                  columns[column]);
}

static gboolean
read_chunk (char *text, GgChunk *chunk)
{
  char *value = strchr (text, '='), *end = NULL;

  if (value == NULL || value - text > MAX_CHUNK_NAME)
    return FALSE;
  *value++ = '\0';
  chunk->name = g_intern_string (text);
  chunk->is_integer = gg_text_to_integer (value, &chunk->integer);
  chunk->real = g_ascii_strtod (value, &end);
  return end != value && *end == '\0';
}

static gboolean
read_chunks (const char *text, GgRawFrame *raw, GError **error)
{
  g_auto (GStrv) words = g_strsplit (text, " ", 0);

  raw->n_chunks = 0;
  for (char **word = words; *word != NULL; word++)
    if (**word != '\0' &&
        (raw->n_chunks == GG_MAX_CHUNKS || !read_chunk (*word, &raw->chunks[raw->n_chunks++])))
      return refuse (CHUNKS, text, error);
  return TRUE;
}

static gboolean
read_word (char **fields, int column, guint32 *value, GError **error)
{
  const char *text = fields[column];
  guint64 number = 0;

  if (strlen (text) != 2 + CHECKSUM_DIGITS || g_ascii_strncasecmp (text, "0x", 2) != 0 ||
      !g_ascii_string_to_unsigned (text + 2, 16, 0, G_MAXUINT32, &number, NULL))
    return refuse (column, text, error);
  *value = (guint32) number;
  return TRUE;
}

/* The name says how to unpack, as vendors give their own codes different meanings. */
static gboolean
read_layout (char **fields, const guint64 *numbers, GgLayout *layout, GError **error)
{
  const GgFormatInfo *info = NULL;
  guint32 code = 0;

  if (!read_word (fields, FORMAT_CODE, &code, error))
    return FALSE;
  if (fields[FORMAT][0] != '\0' &&
      (info = gg_format_find (gg_format_parse (fields[FORMAT], NULL))) == NULL)
    return refuse (FORMAT, fields[FORMAT], error);
  if (!gg_layout_init (layout, code, info, (guint) numbers[WIDTH], (guint) numbers[HEIGHT], error))
    return FALSE;
  layout->x = (guint) numbers[X];
  layout->y = (guint) numbers[Y];
  if (numbers[ROW_BITS] == layout->row_bits)
    return TRUE;
  return numbers[ROW_BITS] % 8 == 0 ? gg_layout_set_stride (layout, numbers[ROW_BITS] / 8, error)
                                    : refuse (ROW_BITS, fields[ROW_BITS], error);
}

static gboolean
read_entry (char **fields, GgEntry *entry, GError **error)
{
  GgRawFrame *raw = &entry->raw;
  guint64 numbers[ROW_BITS + 1];

  if (g_strv_length (fields) != N_COLUMNS)
    return gg_fail (error, GG_ERROR_INVALID, "It has %u columns, not %d", g_strv_length (fields),
                    N_COLUMNS);
  for (int i = 0; i <= ROW_BITS; i++) {
    guint64 most = i == BYTES             ? GG_MAX_IMAGE_BYTES
                   : i >= WIDTH && i <= Y ? G_MAXUINT
                   : i == HOST_TIME       ? G_MAXINT64 / 2
                                          : G_MAXUINT64;
    if (!g_ascii_string_to_unsigned (fields[i], 10, 0, most, &numbers[i], NULL))
      return refuse (i, fields[i], error);
  }
  entry->offset = numbers[OFFSET];
  raw->size = numbers[BYTES];
  raw->id = numbers[ID];
  raw->timestamp_ns = numbers[TIMESTAMP];
  raw->host_time_ns = (gint64) numbers[HOST_TIME];
  raw->trigger_number = numbers[TRIGGER];
  return read_layout (fields, numbers, &raw->layout, error) &&
         read_chunks (fields[CHUNKS], raw, error) &&
         read_word (fields, CHECKSUM, &entry->checksum, error);
}

static gboolean
is_header (char **fields)
{
  for (int i = 0; i < N_COLUMNS; i++)
    if (fields[i] == NULL || g_ascii_strcasecmp (fields[i], columns[i]) != 0)
      return FALSE;
  return fields[N_COLUMNS] == NULL;
}

/* As a spreadsheet may have saved it: with other separators, quotes and empty last columns. NULL
 * for an empty row. */
static GStrv
split (const char *line)
{
  GStrv fields = g_strsplit_set (line, ",;\t", 0);
  guint count = 0;

  for (; fields[count] != NULL; count++)
    g_strstrip (g_strdelimit (fields[count], "\"", ' '));
  while (count > 0 && fields[count - 1][0] == '\0')
    g_clear_pointer (&fields[--count], g_free);
  if (count == 0)
    g_clear_pointer (&fields, g_strfreev);
  return fields;
}

/* Returns what ended the line: '\n' for any kind of line end, EOF, or 0 if it is not text or too
 * long. */
static int
read_line (FILE *file, char *line)
{
  for (gsize length = 0; length < GG_MAX_INDEX_LINE; length++) {
    int next = getc_unlocked (file);

    if (next == '\r') {
      if ((next = getc_unlocked (file)) != '\n')
        (void) ungetc (next, file);
      next = '\n';
    }
    line[length] = '\0';
    if (next == '\n' || next == EOF || next == '\0')
      return next;
    line[length] = (char) next;
  }
  return 0;
}

static gboolean
refuse_line (const GgIndexReader *reader, const char *flaw, GError **error)
{
  return gg_fail (error, GG_ERROR_INVALID,
                  "Line %" G_GUINT64_FORMAT " of " GG_RECORDING_INDEX ": %s", reader->line_number,
                  flaw);
}

gboolean
gg_index_read (GgIndexReader *reader, GgEntry *entry, GError **error)
{
  char line[GG_MAX_INDEX_LINE];

  for (int end = '\n';
       end != EOF && (reader->has_header || reader->line_number <= MAX_TITLE_LINES);) {
    g_autoptr (GError) flaw = NULL;

    end = read_line (reader->file, line);
    reader->line_number++;
    if (end == 0)
      return refuse_line (
          reader, "It is not text, or longer than " G_STRINGIFY (GG_MAX_INDEX_LINE) " bytes",
          error);

    g_auto (GStrv) fields = split (reader->line_number == 1 ? gg_text_skip_mark (line) : line);
    if (fields == NULL)
      continue;
    if (!reader->has_header)
      reader->has_header = is_header (fields);
    else if (read_entry (fields, entry, &flaw))
      return TRUE;
    /* A last line without its end may be one that a crash has torn, and is then no frame. */
    else if (end != EOF)
      return refuse_line (reader, flaw->message, error);
  }
  if (ferror (reader->file))
    return gg_fail (error, GG_ERROR_IO, "Cannot read " GG_RECORDING_INDEX ": %s",
                    g_strerror (errno));
  if (!reader->has_header) {
    g_autofree char *header = gg_index_make_header ();
    gg_set_error (error, GG_ERROR_INVALID, GG_RECORDING_INDEX " must begin with the line %s",
                  g_strchomp (header));
  }
  return FALSE;
}
