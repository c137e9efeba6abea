/* Reads a recording's frames one after the other, with one segment's files open. */
#pragma once

#include "record/compression.h"
#include "record/format.h"
#include "record/notes.h"

#include <gpugrab/recording.h>

#define GG_N_RECORDED_VALUES (GG_RECORDED_SAMPLE_BYTES + 1)

/* All that it takes to read on from between two frames. */
typedef struct {
  guint64 position; /* of the next frame */
  guint segment;
  GgCsvPlace in_index; /* all 0 for the segment's first frame */
  gboolean has_previous;
  guint64 previous_id;
} GgCursorPlace;

typedef struct {
  const char *folder;
  const GgRecordingInfo *info;
  const GgNotes *notes;
  gint64 first_ns; /* the host time of the first frame that it has met, or -1 */

  GgCursorPlace place;
  int index_fd, frames_fd;
  guint64 data_bytes;
  GgCodec *codec;

  /* The frame before `place`, if `has_frame`. */
  gboolean has_frame, is_restart;
  GgEntry entry;
  const char *damage; /* as far as the index shows, or NULL */
  guint64 values[GG_N_RECORDED_VALUES];

  GgCsvPlace after_header;
  GgIndexReader reader;
} GgCursor;

GgCursor *gg_cursor_new (const char *folder, const GgRecordingInfo *info, const GgNotes *notes);
void gg_cursor_free (GgCursor *cursor);

gboolean gg_cursor_seek (GgCursor *cursor, const GgCursorPlace *place, GError **error);

/* FALSE at the segment's end, and on an error. */
gboolean gg_cursor_next (GgCursor *cursor, GError **error);

/* Into as many bytes as the entry says. An error's text says what is damaged. */
gboolean gg_cursor_read_payload (GgCursor *cursor, guint8 *payload, GError **error);
