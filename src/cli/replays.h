/* From an address to its sources, of which the replay of a rig has several, and --from and --to. */
#pragma once

#include "cli/options.h"

typedef struct {
  char *text;
  gboolean is_position; /* or else a value of that kind */
  GgRecordedValue kind;
  guint64 number;
} Bound;

typedef struct {
  Bound from, to;
} Range;

void add_range_options (GOptionContext *context, Range *range);
gboolean read_range_options (Range *range, GError **error);
void clear_range (Range *range);

static inline gboolean
is_range_given (const Range *range)
{
  return range->from.text != NULL || range->to.text != NULL;
}

typedef struct {
  GgSource *source;
  guint camera, n_cameras; /* of the rig that was recorded, or 0 of 1 */
  guint64 first, end;      /* the positions that a replay plays */
} OpenSource;

/* The folder, whether or not "replay:" stands before it. */
const char *skip_replay_prefix (const char *address);

/* Appends an OpenSource for each camera that has frames. */
gboolean open_sources (const char *address, const Range *range, GArray *opened, GError **error);

/* For those; it lets go of their sources. */
GArray *new_open_sources (void);

/* Of a recording; NULL for a camera. */
GgRecording *get_recording (const OpenSource *open);

/* 0 if there is no such frame. */
guint64 read_recorded_value (GgRecording *recording, guint64 position, GgRecordedValue value);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Range, clear_range)
