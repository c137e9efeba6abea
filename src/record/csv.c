#include "record/csv.h"

#include "base/error.h"
#include "base/text.h"
#include "platform/files.h"

#include <errno.h>
#include <string.h>

#define MAX_TITLE_LINES 16
#define MAX_HOLE_BYTES (64u << 20)
#define NOWHERE G_MAXUINT

char *
gg_csv_make_header (const GgCsvTable *table)
{
  GString *header = g_string_new (NULL);

  for (guint i = 0; i < table->count; i++)
    g_string_append_c (g_string_append (header, table->names[i]),
                       i + 1 < table->count ? ',' : '\n');
  return g_string_free (header, FALSE);
}

/* The bytes from the reader's place on: more than any row has, if the file does. A zero follows. */
static const char *
peek (GgCsv *csv, gsize *count)
{
  guint64 offset = csv->place.offset;

  if (offset < csv->buffer_offset || offset > csv->buffer_offset + csv->n_buffered ||
      csv->n_buffered == 0 ||
      (csv->n_buffered == sizeof csv->buffer - 1 &&
       offset + csv->table.max_row_bytes + 2 > csv->buffer_offset + csv->n_buffered)) {
    gssize size = 0;
    do
      size = gg_read_at (csv->fd, csv->buffer, sizeof csv->buffer - 1, offset);
    while (size < 0 && errno == EINTR);
    csv->failure = size < 0 ? errno : 0;
    csv->buffer_offset = offset;
    csv->n_buffered = (gsize) MAX (size, 0);
    csv->buffer[csv->n_buffered] = '\0';
  }
  *count = csv->buffer_offset + csv->n_buffered - offset;
  return csv->buffer + (offset - csv->buffer_offset);
}

static gsize
measure_row (const GgCsv *csv, const char *row)
{
  gsize length = strcspn (row, csv->table.has_text ? "\"\r\n" : "\r\n");

  while (row[length] == '"') {
    length += 1 + strcspn (row + length + 1, "\"");
    if (row[length] == '"')
      length += 1 + strcspn (row + length + 1, "\"\r\n");
  }
  return length;
}

static gboolean
is_blank (char character)
{
  return character == ' ' || (character >= '\t' && character <= '\r');
}

/* Ends the field at `end`, and returns its start. Blanks between the quotes, if any, stay. */
static inline char *
trim (char *field, char *end, const char *first_quote, const char *last_quote)
{
  while (end > field && end != last_quote && is_blank (end[-1]))
    end--;
  *end = '\0';
  while (field != first_quote && is_blank (*field))
    field++;
  return field;
}

/* Takes the quotes out where it stands, and moves `*at` past its separator. */
static char *
cut_quoted_field (GgCsv *csv, char **at, const char *end, char separator)
{
  char *field = *at, *from = field, *to = field, *first_quote = NULL, *last_quote = NULL;

  for (; from < end && (*from != separator || csv->is_quote_open); from++) {
    if (*from != '"') {
      *to++ = *from;
    } else if (csv->is_quote_open && from + 1 < end && from[1] == '"') {
      *to++ = *from++;
    } else {
      csv->is_quote_open = !csv->is_quote_open;
      first_quote = first_quote != NULL ? first_quote : to;
      last_quote = to;
    }
  }
  *at = from + 1;
  return csv->table.has_text ? trim (field, to, first_quote, last_quote)
                             : trim (field, to, NULL, NULL);
}

static char *
cut_plain_field (char **at, char *end, char separator)
{
  char *field = *at, *stop = memchr (field, separator, (gsize) (end - field));

  stop = stop != NULL ? stop : end;
  *at = stop + 1;
  return trim (field, stop, NULL, NULL);
}

/* Cuts a copy of the row into fields, without the empty last ones. */
static void
split (GgCsv *csv, char separator)
{
  char *at = memcpy (csv->text, csv->row, csv->row_bytes), *end = at + csv->row_bytes;
  gboolean has_quotes = memchr (csv->row, '"', csv->row_bytes) != NULL;

  csv->n_fields = 0;
  csv->is_quote_open = FALSE;
  for (guint count = 0; at <= end;) {
    char *field = has_quotes ? cut_quoted_field (csv, &at, end, separator)
                             : cut_plain_field (&at, end, separator);

    csv->fields[count++] = field;
    if (*field != '\0')
      csv->n_fields = count;
  }
}

static gboolean
skip_hole (GgCsv *csv)
{
  for (guint64 start = csv->place.offset; csv->place.offset - start <= MAX_HOLE_BYTES;) {
    gsize count = 0, n_zeros = 0;
    const char *bytes = peek (csv, &count);

    while (n_zeros < count && bytes[n_zeros] == '\0')
      n_zeros++;
    csv->place.offset += n_zeros;
    if (n_zeros < count || count == 0)
      return TRUE;
  }
  return FALSE;
}

GgRowEnd
gg_csv_read (GgCsv *csv)
{
  gsize count = 0;
  const char *row = csv->row = peek (csv, &count);
  gsize length = measure_row (csv, row);
  gboolean is_too_long = length >= csv->table.max_row_bytes;

  csv->row_bytes = is_too_long ? 0 : length;
  split (csv, csv->separator);
  for (guint i = 0; i < csv->table.count; i++)
    csv->values[i] = csv->places[i] < csv->n_fields ? csv->fields[csv->places[i]] : NULL;
  csv->place.line_number += !csv->place.follows_hole;
  csv->place.follows_hole = FALSE;
  csv->place.offset += length;
  if (is_too_long)
    return GG_ROW_TOO_LONG;
  if (length == count)
    return GG_ROW_LAST;
  if (row[length] != '\0') {
    csv->place.offset += row[length] == '\r' && row[length + 1] == '\n' ? 2 : 1;
    return GG_ROW_WHOLE;
  }
  /* That may refill the buffer. */
  csv->row_bytes = 0;
  csv->place.follows_hole = TRUE;
  return skip_hole (csv) ? GG_ROW_AT_HOLE : GG_ROW_TOO_LONG;
}

/* A row with most of the names is the header, whatever their order and company. FALSE if it is,
 * but cannot be used. */
static gboolean
try_header (GgCsv *csv, char separator, GError **error)
{
  const GgCsvTable *table = &csv->table;
  guint counts[GG_CSV_MAX_COLUMNS] = {0}, n_known = 0;

  split (csv, separator);
  for (guint column = 0; column < table->count; column++) {
    csv->places[column] = NOWHERE;
    for (guint i = 0; i < csv->n_fields; i++)
      if (g_ascii_strcasecmp (csv->fields[i], table->names[column]) == 0) {
        csv->places[column] = i;
        n_known += counts[column]++ == 0;
      }
  }
  if (2 * n_known < table->count)
    return TRUE;
  for (guint i = 0; i < table->count; i++)
    if (counts[i] > 1 || (counts[i] == 0 && (table->optional >> i & 1) == 0))
      return gg_fail (error, GG_ERROR_INVALID, "It has %s column named %s",
                      counts[i] > 1 ? "more than one" : "no", table->names[i]);
  csv->separator = separator;
  return TRUE;
}

gboolean
gg_csv_open (GgCsv *csv, int fd, const GgCsvTable *table, gboolean may_lack_header, GError **error)
{
  g_autofree char *header = gg_csv_make_header (table);
  gsize count = 0;

  memset (csv, 0, offsetof (GgCsv, buffer));
  csv->table = *table;
  csv->fd = fd;

  const char *start = peek (csv, &count);
  if (may_lack_header && strlen (start) < strlen (header) && g_str_has_prefix (header, start)) {
    csv->separator = ',';
    csv->place.offset = strlen (start);
    for (guint i = 0; i < table->count; i++)
      csv->places[i] = i;
    return TRUE;
  }
  g_strchomp (header);
  csv->place.offset = (guint64) (gg_text_skip_mark (start) - start);
  for (GgRowEnd end = GG_ROW_WHOLE;
       end == GG_ROW_WHOLE && csv->place.line_number <= MAX_TITLE_LINES;) {
    if ((end = gg_csv_read (csv)) > GG_ROW_LAST)
      return gg_fail (error, GG_ERROR_INVALID, "is not text, or has a line longer than %zu bytes",
                      table->max_row_bytes);
    for (const char *separator = ",;\t"; *separator != '\0'; separator++) {
      if (!try_header (csv, *separator, error)) {
        gg_prefix_error (error, "must begin with the line %s, in any order. ", header);
        return FALSE;
      }
      if (csv->separator != 0)
        return TRUE;
    }
  }
  return gg_fail (error, GG_ERROR_INVALID, "must begin with the line %s", header);
}
