/* A recording that is open for reading. Its index is checked whole, but not kept in memory. */
#pragma once

#include "record/format.h"

/* Frames in a row that one start of a stream can take: they differ in height at most. */
typedef struct {
  guint64 first;
  GgIndexReader reader; /* as it was before that frame */
  off_t position;
  GgLayout layout; /* of the tallest */
  gsize payload_bytes;
} GgSegment;

typedef struct {
  char *folder;
  int frames_fd;
  guint64 data_bytes, n_frames;
  gint64 mean_period_ns;
  GArray *segments;

  GgIndexReader reader;
  guint64 next; /* the number of the frame that will be read */
} GgRecording;

GgRecording *gg_recording_open (const char *folder, GError **error);
void gg_recording_free (GgRecording *recording);

void gg_recording_seek (GgRecording *recording, guint segment);
gboolean gg_recording_read_entry (GgRecording *recording, GgEntry *entry, GError **error);

/* Fails if the frame is damaged. */
gboolean gg_recording_read_data (const GgRecording *recording, const GgEntry *entry, guint8 *to,
                                 gsize capacity, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgRecording, gg_recording_free)
