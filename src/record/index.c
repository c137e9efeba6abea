/* A segment's index, with a line for each frame. */
#include "record/format.h"

#include "base/error.h"
#include "base/text.h"

#include <libdeflate.h>
#include <string.h>

#define MAX_LINE 4096
#define MAX_CHUNK_NAME 128
#define WORD_LENGTH 10 /* 0x and eight digits */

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
  /* From version 2. */
  STORED_BYTES,
  UTC,
  SET,
  SET_TIME,
  FOLLOWS_PAUSE,
  LINE_CHECKSUM,
  N_COLUMNS
};

G_STATIC_ASSERT (N_COLUMNS <= GG_CSV_MAX_COLUMNS);

/* The readout goes among the chunks, where earlier versions pass it over. */
static const char *const readout_names[] = {
    "ReadoutExtentX",     "ReadoutBinningX", "ReadoutDecimationX",
    "ReadoutReverseX",    "ReadoutExtentY",  "ReadoutBinningY",
    "ReadoutDecimationY", "ReadoutReverseY", NULL};

/* A checksum is last and of one length, so that a line that was cut short never passes for whole.
 */
static const char *const columns[N_COLUMNS] = {"offset",
                                               "bytes",
                                               "id",
                                               "timestamp_ns",
                                               "host_time_ns",
                                               "trigger_number",
                                               "width",
                                               "height",
                                               "x",
                                               "y",
                                               "row_bits",
                                               "format_code",
                                               "format",
                                               "chunks",
                                               "crc32",
                                               "stored_bytes",
                                               "utc_ns",
                                               "set",
                                               "set_time_ns",
                                               "follows_pause",
                                               "line_crc32"};

static GgCsvTable
get_table (int version)
{
  return (GgCsvTable){columns, version == 1 ? STORED_BYTES : N_COLUMNS, 1 << FORMAT | 1 << CHUNKS,
                      MAX_LINE, FALSE};
}

guint32
gg_recording_checksum (gconstpointer data, gsize size)
{
  return libdeflate_crc32 (0, data, size);
}

char *
gg_index_make_header (int version)
{
  GgCsvTable table = get_table (version);
  return gg_csv_make_header (&table);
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

/* Nothing for a sensor that is read pixel by pixel, whose size does not matter. */
static void
add_readout (const GgReadout *readout, GString *line)
{
  for (int i = 0; i < 2; i++) {
    const GgAxis *axis = &readout->axes[i];
    const guint values[] = {axis->extent, axis->binning, axis->decimation,
                            (guint) axis->is_reversed};

    for (int k = 0; k < 4 && (axis->is_reversed || gg_axis_get_step (axis) > 1); k++)
      g_string_append_printf (line, "%s%s=%u", line->str[line->len - 1] == ',' ? "" : " ",
                              readout_names[4 * i + k], values[k]);
  }
}

static void
add_numbers (const guint64 *numbers, gsize count, GString *line)
{
  for (gsize i = 0; i < count; i++)
    g_string_append_printf (line, "%" G_GUINT64_FORMAT ",", numbers[i]);
}

void
gg_index_make_line (int version, const GgEntry *entry, GString *line)
{
  const GgRawFrame *raw = &entry->raw;
  const GgLayout *layout = &raw->layout;
  const guint64 first[] = {entry->offset,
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
  const guint64 last[] = {entry->stored_bytes, (guint64) raw->utc_ns, raw->set_number,
                          (guint64) raw->set_time_ns, (guint64) entry->follows_pause};

  add_numbers (first, G_N_ELEMENTS (first), g_string_truncate (line, 0));
  g_string_append_printf (line, "0x%08X,%s,", layout->format,
                          layout->info != NULL ? layout->info->name : "");
  for (guint i = 0; i < raw->n_chunks; i++)
    add_chunk (&raw->chunks[i], i > 0 ? g_string_append_c (line, ' ') : line);
  add_readout (&layout->readout, line);
  g_string_append_printf (line, ",0x%08X", entry->checksum);
  if (version > 1) {
    add_numbers (last, G_N_ELEMENTS (last), g_string_append_c (line, ','));
    g_string_append_printf (line, "0x%08X", gg_recording_checksum (line->str, line->len));
  }
  g_string_append_c (line, '\n');
}

static gboolean
refuse (int column, const char *text, GError **error)
{
  g_autofree char *printable = gg_text_make_printable (text);
  return gg_fail (error, GG_ERROR_INVALID, "\"%.40s\" is no value for %s", printable,
                  columns[column]);
}

static gboolean
is_digit (char character)
{
  return character >= '0' && character <= '9';
}

/* GLib's parser takes as long as all the rest of a line, so it only gets what might overflow. */
static gboolean
read_digits (const char *text, guint64 *number)
{
  gsize length = 0;
  guint64 value = 0;

  for (; is_digit (text[length]) && is_digit (text[length + 1]); length += 2)
    value = 100 * value + (guint64) (10 * (text[length] - '0') + text[length + 1] - '0');
  if (is_digit (text[length]))
    value = 10 * value + (guint64) (text[length++] - '0');
  *number = value;
  return length < 20 ? length > 0 && text[length] == '\0'
                     : g_ascii_string_to_unsigned (text, 10, 0, G_MAXUINT64, number, NULL);
}

static gboolean
read_chunk (char *text, const char **known_name, GgChunk *chunk)
{
  char *value = strchr (text, '='), *end = NULL;
  guint64 digits = 0;

  if (value == NULL || value - text > MAX_CHUNK_NAME)
    return FALSE;
  *value++ = '\0';
  if (*known_name == NULL || strcmp (*known_name, text) != 0)
    *known_name = g_intern_string (text);
  if (read_digits (value, &digits) && digits <= G_MAXINT64) {
    *chunk = (GgChunk){*known_name, TRUE, (gint64) digits, (double) digits};
    return TRUE;
  }
  *chunk = (GgChunk){*known_name, .real = g_ascii_strtod (value, &end)};
  chunk->is_integer = strchr (value, '.') == NULL && gg_text_to_integer (value, &chunk->integer);
  return end != value && *end == '\0';
}

static gboolean
take_chunk (const GgChunk *chunk, GgRawFrame *raw)
{
  int place = (chunk->name[0] | 0x20) == 'r' ? gg_text_find (chunk->name, readout_names) : -1;

  if (place < 0 && raw->n_chunks == GG_MAX_CHUNKS)
    return FALSE;
  if (place < 0) {
    raw->chunks[raw->n_chunks++] = *chunk;
    return TRUE;
  }
  GgAxis *axis = &raw->layout.readout.axes[place / 4];
  guint *const values[] = {&axis->extent, &axis->binning, &axis->decimation,
                           (guint *) &axis->is_reversed};
  *values[place % 4] = (guint) chunk->integer;
  return chunk->is_integer && chunk->integer >= 0 &&
         chunk->integer <= (place % 4 == 0 ? G_MAXINT : GG_MAX_STEP);
}

static gboolean
read_chunks (GgIndexReader *reader, GgRawFrame *raw, GError **error)
{
  const char *text = reader->csv.values[CHUNKS];
  char words[MAX_LINE], *rest = NULL;
  GgChunk chunk = {0};
  guint count = 0;

  raw->n_chunks = 0;
  raw->layout.readout.has_sensor = TRUE;
  if (text == NULL || *text == '\0')
    return TRUE;
  memcpy (words, text, strlen (text) + 1);
  for (char *word = strtok_r (words, " ", &rest); word != NULL; word = strtok_r (NULL, " ", &rest))
    if (!read_chunk (word, &reader->chunk_names[count++ % G_N_ELEMENTS (reader->chunk_names)],
                     &chunk) ||
        !take_chunk (&chunk, raw))
      return refuse (CHUNKS, text, error);
  return TRUE;
}

static gboolean
read_word (char **values, int column, guint32 *word, GError **error)
{
  const char *text = values[column];
  gboolean ok = strlen (text) == WORD_LENGTH && text[0] == '0' && (text[1] | 0x20) == 'x';
  guint32 value = 0;

  for (int i = 2; ok && i < WORD_LENGTH; i++) {
    ok = g_ascii_isxdigit (text[i]);
    value = value << 4 | (guint32) ((text[i] & 15) + 9 * (text[i] >> 6 & 1));
  }
  *word = value;
  return ok || refuse (column, text, error);
}

/* The name says how to unpack, as vendors give their own codes different meanings. */
static const GgFormatInfo *
find_format (GgIndexReader *reader, const char *name)
{
  if (strcmp (name, reader->format_name) != 0) {
    g_strlcpy (reader->format_name, name, sizeof reader->format_name);
    reader->format = gg_format_find (gg_format_parse (name, NULL));
  }
  return reader->format;
}

static gboolean
read_layout (GgIndexReader *reader, const guint64 *numbers, GgLayout *layout, GError **error)
{
  char **values = reader->csv.values;
  gboolean is_named = values[FORMAT] != NULL && values[FORMAT][0] != '\0';
  guint32 code = 0;

  if (!read_word (values, FORMAT_CODE, &code, error))
    return FALSE;
  const GgFormatInfo *info =
      is_named ? find_format (reader, values[FORMAT]) : gg_format_find (code);
  if (info == NULL && is_named)
    return refuse (FORMAT, values[FORMAT], error);
  if (!gg_layout_init (layout, code, info, (guint) numbers[WIDTH], (guint) numbers[HEIGHT], error))
    return FALSE;
  layout->x = (guint) numbers[X];
  layout->y = (guint) numbers[Y];
  if (numbers[ROW_BITS] == layout->row_bits)
    return TRUE;
  return numbers[ROW_BITS] % 8 == 0 ? gg_layout_set_stride (layout, numbers[ROW_BITS] / 8, error)
                                    : refuse (ROW_BITS, values[ROW_BITS], error);
}

static gboolean
read_numbers (const GgCsv *csv, guint64 *numbers, GError **error)
{
  /* 0 for a column that is no decimal number. */
  static const guint64 most[N_COLUMNS] = {
      [OFFSET] = G_MAXUINT64,    [BYTES] = GG_MAX_IMAGE_BYTES, [ID] = G_MAXUINT64,
      [TIMESTAMP] = G_MAXUINT64, [HOST_TIME] = G_MAXINT64 / 2, [TRIGGER] = G_MAXUINT64,
      [WIDTH] = G_MAXUINT,       [HEIGHT] = G_MAXUINT,         [X] = G_MAXUINT,
      [Y] = G_MAXUINT,           [ROW_BITS] = G_MAXUINT64,     [STORED_BYTES] = GG_MAX_IMAGE_BYTES,
      [UTC] = G_MAXINT64,        [SET] = G_MAXUINT64,          [SET_TIME] = G_MAXINT64 / 2,
      [FOLLOWS_PAUSE] = 1};

  for (guint i = 0; i < csv->table.count; i++)
    if (csv->values[i] == NULL && i != FORMAT && i != CHUNKS)
      return gg_fail (error, GG_ERROR_INVALID, "It has %u columns, and ends before %s",
                      csv->n_fields, columns[i]);
  for (guint i = 0; i < csv->table.count; i++)
    if (most[i] != 0 && (!read_digits (csv->values[i], &numbers[i]) || numbers[i] > most[i]))
      return refuse ((int) i, csv->values[i], error);
  return TRUE;
}

static gboolean
read_entry (GgIndexReader *reader, GgEntry *entry, GError **error)
{
  GgRawFrame *raw = &entry->raw;
  guint64 numbers[N_COLUMNS] = {0};

  if (!read_numbers (&reader->csv, numbers, error))
    return FALSE;
  entry->flaw = NULL;
  entry->offset = numbers[OFFSET];
  entry->stored_bytes = numbers[reader->version > 1 ? STORED_BYTES : BYTES];
  entry->follows_pause = (gboolean) numbers[FOLLOWS_PAUSE];
  raw->size = numbers[BYTES];
  raw->id = numbers[ID];
  raw->timestamp_ns = numbers[TIMESTAMP];
  raw->host_time_ns = (gint64) numbers[HOST_TIME];
  raw->utc_ns = (gint64) numbers[UTC];
  raw->trigger_number = numbers[TRIGGER];
  raw->set_number = numbers[SET];
  raw->set_time_ns = (gint64) numbers[SET_TIME];
  return read_layout (reader, numbers, &raw->layout, error) && read_chunks (reader, raw, error) &&
         read_word (reader->csv.values, CHECKSUM, &entry->checksum, error);
}

/* The checksum is of the line as it was written, so one that an editor has saved again is written
 * anew for it. */
static gboolean
is_line_intact (GgIndexReader *reader, const GgEntry *entry)
{
  GgCsv *csv = &reader->csv;
  gboolean is_in_order = csv->row_bytes > WORD_LENGTH;
  guint32 checksum = 0, code = 0;

  if (!read_word (csv->values, LINE_CHECKSUM, &checksum, NULL))
    return FALSE;
  for (guint i = 0; i < N_COLUMNS; i++)
    is_in_order &= csv->places[i] == i;
  if (is_in_order && gg_recording_checksum (csv->row, csv->row_bytes - WORD_LENGTH) == checksum)
    return TRUE;

  g_autoptr (GString) line = g_string_new (NULL);
  gg_index_make_line (reader->version, entry, line);
  return read_word (csv->values, FORMAT_CODE, &code, NULL) && code == entry->raw.layout.format &&
         gg_recording_checksum (line->str, line->len - WORD_LENGTH - 1) == checksum;
}

gboolean
gg_index_open (GgIndexReader *reader, int fd, int version, GError **error)
{
  GgCsvTable table = get_table (version);

  reader->version = version;
  return gg_csv_open (&reader->csv, fd, &table, version > 1, error);
}

static gboolean
refuse_line (const GgIndexReader *reader, const char *flaw, GError **error)
{
  return gg_fail (error, GG_ERROR_INVALID, "Line %" G_GUINT64_FORMAT " of index.csv: %s",
                  reader->csv.place.line_number, flaw);
}

/* Version 1 cannot tell a damaged line from a mistyped one, and refuses both. */
gboolean
gg_index_read (GgIndexReader *reader, GgEntry *entry, GError **error)
{
  GgCsv *csv = &reader->csv;

  for (GgRowEnd end = GG_ROW_WHOLE; end != GG_ROW_LAST;) {
    g_autoptr (GError) flaw = NULL;
    gboolean follows_hole = csv->place.follows_hole;

    end = gg_csv_read (csv);
    if (end == GG_ROW_TOO_LONG && (reader->version == 1 || csv->place.follows_hole))
      return refuse_line (reader, "It is not text, or longer than " G_STRINGIFY (MAX_LINE) " bytes",
                          error);

    gboolean is_read = csv->n_fields > 0 && read_entry (reader, entry, &flaw);
    if (is_read && (reader->version == 1 || is_line_intact (reader, entry)))
      return TRUE;
    if (end == GG_ROW_AT_HOLE) {
      *entry = (GgEntry){.flaw = "its line did not reach the disk"};
      return TRUE;
    }
    /* A last line without its end may be one that a crash has torn, and is then no frame. */
    if ((csv->n_fields == 0 && end != GG_ROW_TOO_LONG) || end == GG_ROW_LAST || follows_hole)
      continue;
    if (reader->version == 1)
      return refuse_line (reader, flaw != NULL ? flaw->message : "", error);
    g_snprintf (reader->flaw, sizeof reader->flaw,
                "its line in the index, number %" G_GUINT64_FORMAT ", is wrong: %s",
                csv->place.line_number,
                is_read        ? "It does not match its checksum"
                : flaw != NULL ? flaw->message
                               : "It is too long");
    *entry = (GgEntry){.flaw = reader->flaw};
    return TRUE;
  }
  if (csv->failure != 0)
    gg_set_error (error, GG_ERROR_IO, "Cannot read its index: %s", g_strerror (csv->failure));
  return FALSE;
}
