/* A recording's folder, as docs/recording.md specifies it. */
#pragma once

#include "source/raw.h"

#include <stdio.h>

#define GG_RECORDING_VERSION 1
#define GG_RECORDING_INFO "recording.ini"
#define GG_RECORDING_INDEX "index.csv"
#define GG_RECORDING_FRAMES "frames.bin"
#define GG_RECORDING_FEATURES "features.pfs"

#define GG_MAX_INDEX_LINE 4096

/* One line of the index. Of `raw`, only the size and what follows it count. */
typedef struct {
  GgRawFrame raw;
  guint64 offset;
  guint32 checksum;
} GgEntry;

guint32 gg_recording_checksum (gconstpointer data, gsize size);

/* The text of recording.ini. (transfer full) */
char *gg_recording_describe (const char *address);

/* Refuses a folder that is no recording, or one of a later version. */
gboolean gg_recording_check (const char *folder, GError **error);

/* The index's first line, with its line end. (transfer full) */
char *gg_index_make_header (void);

/* Replaces the contents of `line`. */
void gg_index_make_line (const GgRawFrame *raw, guint64 offset, guint32 checksum, GString *line);

typedef struct {
  FILE *file;
  guint64 line_number;
  gboolean has_header;
} GgIndexReader;

/* FALSE at the end, and on an error, which names the line. */
gboolean gg_index_read (GgIndexReader *reader, GgEntry *entry, GError **error);
