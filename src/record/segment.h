/* One camera's files of a segment that is being written. Data is always written before the line
 * that lists it, so whatever ends the process, the index is true. */
#pragma once

#include "record/folder.h"
#include "record/notes.h"

typedef struct {
  GgFolder *folder;
  const char *place;
  guint number;
  char *paths[GG_N_PARTS];
  gint fds[GG_N_PARTS];      /* atomic, as the notes' is -1 until there is one */
  guint64 sizes[GG_N_PARTS]; /* up to the end of what is listed */
  guint64 written_bytes;
  guint n_synced_files;
  GString *line;
} GgSegment;

GgSegment *gg_segment_open (GgFolder *folder, guint camera, guint number, GError **error);

/* Writes the entry's stored bytes, and sets its offset. For one thread at a time. */
gboolean gg_segment_write_data (GgSegment *segment, GgEntry *entry, const guint8 *stored,
                                GError **error);

/* For one thread, in the same order of frames. */
gboolean gg_segment_list (GgSegment *segment, const GgEntry *entry, GError **error);
gboolean gg_segment_add_note (GgSegment *segment, const GgNote *note, GError **error);

/* Waits until the disk has the data that has been written, and then the lines. For one thread. */
gboolean gg_segment_sync (GgSegment *segment, GError **error);

/* Cuts off what is not listed, waits for the disk, and frees the segment. */
gboolean gg_segment_close (GgSegment *segment, GError **error);
