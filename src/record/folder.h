/* The files of a recording that is being written. Data is always written before the line that lists
 * it, so whatever ends the process, the index is true. */
#pragma once

#include "record/format.h"

#include <gpugrab/source.h>

typedef struct {
  char *path;
  gboolean has_made_folder;
  int frames_fd, index_fd;
  guint64 listed_bytes, index_bytes, n_listed;
  GString *line;
} GgFolder;

/* Leaves nothing behind on failure. */
gboolean gg_folder_open (GgFolder *folder, const char *path, GgSource *source, GError **error);

/* Each for one thread, in the same order of frames. */
gboolean gg_folder_write_data (GgFolder *folder, const GgRawFrame *raw, GError **error);
gboolean gg_folder_list (GgFolder *folder, const GgRawFrame *raw, GError **error);

/* Cuts off what is not listed, and waits for the disk. Removes a recording without a frame. */
gboolean gg_folder_close (GgFolder *folder, GError **error);
