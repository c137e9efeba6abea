/* A recording that is open for reading. Its index is checked whole, and of that only a summary of
 * each block of frames is kept. */
#pragma once

#include "record/cursor.h"

typedef struct {
  GgCursorPlace start;
  guint64 least[GG_N_RECORDED_VALUES], most[GG_N_RECORDED_VALUES];
} GgIndexBlock;

/* Frames in a row that one start of a stream can take: they differ in height at most. */
typedef struct {
  guint64 first;
  GgLayout layout; /* of the tallest */
  gsize payload_bytes;
} GgFormatRun;

struct GgRecording {
  char *folder;
  GgRecordingInfo info;
  GgNotes notes;
  GArray *blocks, *runs; /* both begin with the position of their first frame */
  guint64 totals[GG_RECORDING_VERSION + 1];
  char *first_damage;

  GMutex lock; /* guards the rest */
  GgCursor *cursor;
  double exposure_us; /* from the camera's features; negative until they have been read */
};

/* Fills in all that comes before the lock, given the folder and its info. */
gboolean gg_recording_survey (GgRecording *recording, GError **error);

/* The place in `runs`, which must not be empty. */
guint gg_recording_find_run (const GgRecording *recording, guint64 position);

/* Makes that frame the cursor's. Needs the lock. */
gboolean gg_recording_move_to (GgRecording *recording, guint64 position, GError **error);

/* gg_recording_read_payload(), with the frame's entry, whose flaw is set if there is none. */
gboolean gg_recording_read_entry (GgRecording *recording, guint64 position, GgEntry *entry,
                                  guint8 *payload, gsize capacity, GError **error);
