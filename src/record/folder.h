/* The folder of a recording that is being written. Its cameras share the numbers of segments, so
 * that the cap takes the same stretch of time from all. */
#pragma once

#include "record/format.h"
#include "record/options.h"

#include <gpugrab/source.h>

typedef struct {
  char *path;
  gboolean has_made_folder, is_claimed, is_rig;
  int version;
  GPtrArray *camera_paths;
  guint64 segment_bytes, cap_bytes;
  gint64 segment_ns;

  GMutex lock; /* guards the rest */
  guint oldest, current;
  GArray *sizes; /* of those segments */
  guint64 total_bytes;
  gboolean has_frame; /* in the current segment */
  gint64 first_frame_ns;
} GgFolder;

/* gg_folder_close() must follow even a failure. */
gboolean gg_folder_open (GgFolder *folder, const char *path, GgSource *const *sources, guint count,
                         gboolean is_rig, const GgRecorderOptions *options, GError **error);

/* Returns the segment for a frame, and makes room for it under the cap. */
guint gg_folder_place (GgFolder *folder, gsize stored_bytes, gint64 host_time_ns);

/* The same for a segment's text. */
void gg_folder_add_text (GgFolder *folder, guint segment, gsize bytes);

/* After a segment's files are closed. The cap may have passed it while some were still to be made.
 */
void gg_folder_tidy (GgFolder *folder, guint segment);

/* Unless `is_kept`, removes all that it has made. */
void gg_folder_close (GgFolder *folder, gboolean is_kept);
