/* Reading a recording's tables, also as a power cut or a spreadsheet has left them. */
#pragma once

#include <glib.h>

#define GG_CSV_MAX_COLUMNS 24
#define GG_CSV_MAX_ROW 16384

typedef struct {
  const char *const *names;
  guint count;
  guint32 optional; /* a bit for each column */
  gsize max_row_bytes;
  gboolean has_text; /* so that what is quoted keeps its spaces and line ends */
} GgCsvTable;

typedef enum {
  GG_ROW_WHOLE,
  GG_ROW_LAST,    /* and without a line end */
  GG_ROW_AT_HOLE, /* a run of zeros, which a file system leaves where data missed the disk */
  GG_ROW_TOO_LONG,
} GgRowEnd;

/* All that it takes to read on from between two rows. */
typedef struct {
  guint64 offset, line_number;
  gboolean follows_hole;
} GgCsvPlace;

typedef struct {
  GgCsvTable table;
  int fd, failure; /* an errno */
  char separator;
  guint places[GG_CSV_MAX_COLUMNS]; /* of each column among a row's fields */
  GgCsvPlace place;

  /* The last row: as it stands, and by column. A column past its last value is NULL. */
  const char *row;
  gsize row_bytes;
  guint n_fields;
  char *values[GG_CSV_MAX_COLUMNS];
  gboolean is_quote_open;

  guint64 buffer_offset;
  gsize n_buffered;
  char buffer[4 * GG_CSV_MAX_ROW + 1], text[GG_CSV_MAX_ROW + 1];
  char *fields[GG_CSV_MAX_ROW + 1];
} GgCsv;

/* The table's header, with its line end. (transfer full) */
char *gg_csv_make_header (const GgCsvTable *table);

/* Reads up to the header. With `may_lack_header`, a file that a power cut has taken it from is read
 * in the table's own order. An error's text follows the file's name. */
gboolean gg_csv_open (GgCsv *csv, int fd, const GgCsvTable *table, gboolean may_lack_header,
                      GError **error);

/* An empty row has no fields. */
GgRowEnd gg_csv_read (GgCsv *csv);
