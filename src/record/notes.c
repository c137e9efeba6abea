#include "record/notes.h"

#include "record/csv.h"

#include <string.h>

#define MAX_NOTES (1u << 24)

/* A spreadsheet would run a text that begins so, unless an apostrophe comes first. */
#define FORMULA_STARTS "=+-@\t\r\n'"

enum {
  ID,
  HOST_TIME,
  KIND,
  TEXT,
  N_COLUMNS
};

static const char *const columns[] = {"id", "host_time_ns", "kind", "text"};
static const GgCsvTable table = {columns, N_COLUMNS, 0, GG_CSV_MAX_ROW, TRUE};

char *
gg_notes_make_header (void)
{
  return gg_csv_make_header (&table);
}

static gboolean
needs_apostrophe (const char *text)
{
  char first = text[strspn (text, " ")];
  return first != '\0' && strchr (FORMULA_STARTS, first) != NULL;
}

void
gg_note_make_row (const GgNote *note, GString *row)
{
  g_string_assign (row, note->text != NULL ? note->text : "");
  g_string_replace (row, "\"", "\"\"", 0);

  g_autofree char *start = g_strdup_printf (
      "%" G_GUINT64_FORMAT ",%" G_GINT64_FORMAT ",%s,\"%s", note->id, note->host_time_ns,
      note->text != NULL ? "note" : "mark", needs_apostrophe (row->str) ? "'" : "");
  g_string_append (g_string_prepend (row, start), "\"\n");
}

void
gg_notes_init (GgNotes *notes)
{
  *notes = (GgNotes){g_array_new (FALSE, FALSE, sizeof (GgNote)), g_string_chunk_new (1 << 16), 0};
}

void
gg_notes_clear (GgNotes *notes)
{
  g_array_unref (notes->notes);
  g_string_chunk_free (notes->texts);
}

static gboolean
add_row (GgNotes *notes, char **values)
{
  const char *text = values[TEXT] != NULL ? values[TEXT] : "";
  GgNote note = {0};

  if (values[ID] == NULL || values[HOST_TIME] == NULL || values[KIND] == NULL ||
      !g_ascii_string_to_unsigned (values[ID], 10, 0, G_MAXUINT64, &note.id, NULL) ||
      !g_ascii_string_to_signed (values[HOST_TIME], 10, 0, G_MAXINT64, &note.host_time_ns, NULL) ||
      notes->notes->len == MAX_NOTES)
    return FALSE;
  if (g_ascii_strcasecmp (values[KIND], "note") == 0) {
    g_autofree char *valid =
        g_utf8_make_valid (text + (text[0] == '\'' && needs_apostrophe (text + 1)), -1);
    note.text = g_string_chunk_insert (notes->texts, valid);
  } else if (g_ascii_strcasecmp (values[KIND], "mark") != 0) {
    return FALSE;
  }
  g_array_append_val (notes->notes, note);
  return TRUE;
}

void
gg_notes_read (GgNotes *notes, int fd)
{
  g_autofree GgCsv *csv = g_new (GgCsv, 1);
  GgRowEnd end = gg_csv_open (csv, fd, &table, TRUE, NULL) ? GG_ROW_WHOLE : GG_ROW_TOO_LONG;

  while (end != GG_ROW_LAST && end != GG_ROW_TOO_LONG) {
    end = gg_csv_read (csv);
    /* A note without a line end is whole only if its closing quote is there. */
    gboolean is_torn = csv->is_quote_open || (end != GG_ROW_WHOLE && csv->values[TEXT] == NULL &&
                                              csv->values[KIND] != NULL &&
                                              g_ascii_strcasecmp (csv->values[KIND], "note") == 0);
    if (csv->n_fields > 0 && (is_torn || !add_row (notes, csv->values)))
      notes->n_damaged++;
  }
  notes->n_damaged += end == GG_ROW_TOO_LONG;
}

static gint
compare (gconstpointer first, gconstpointer second)
{
  const GgNote *a = first, *b = second;

  if (a->host_time_ns != b->host_time_ns)
    return a->host_time_ns < b->host_time_ns ? -1 : 1;
  return a->id < b->id ? -1 : a->id > b->id;
}

void
gg_notes_sort (GgNotes *notes)
{
  g_array_sort (notes->notes, compare);
}

const GgNote *
gg_notes_find (const GgNotes *notes, guint64 id, gint64 host_time_ns, guint *count)
{
  const GgNote wanted = {id, host_time_ns, NULL};
  guint place = 0;

  *count = 0;
  if (!g_array_binary_search (notes->notes, &wanted, compare, &place))
    return NULL;

  const GgNote *all = (const GgNote *) notes->notes->data;
  while (place > 0 && compare (&all[place - 1], &wanted) == 0)
    place--;
  while (place + *count < notes->notes->len && compare (&all[place + *count], &wanted) == 0)
    ++*count;
  return all + place;
}
