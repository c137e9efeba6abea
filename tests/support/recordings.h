/* Recordings for tests. */
#pragma once

#include "support/streams.h"

/* Records `count` frames of a Line, `gap_us` apart, in the scratch folder `name`. */
void record_line (const char *name, guint64 count, gulong gap_us);

/* Of the scratch folder `name`, as fast as possible. NULL with `test_error` set on failure. */
GgSource *open_replay (const char *name);

/* Plays it to its end, checking each frame against its id. Returns how many came. */
guint64 count_intact_frames (const char *name);
