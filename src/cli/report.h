/* What `grab` tells of its streams: the live line, the summary and the JSON. */
#pragma once

#include "cli/cli.h"

typedef struct {
  guint64 n_frames, n_bytes;
  gint64 latency_ns; /* summed, from each frame's arrival to its callback */
  gint64 first_ns, last_ns;
} Totals;

typedef struct {
  GgSource *source;
  GgStream *stream;
  Totals run, recent;
  GgFrame *last_frame;
  char *diagnosis;                     /* once the stream has stopped */
  gsize dimensions[GG_MAX_DIMENSIONS]; /* of the last frame's image */
  guint n_dimensions;
} Record;

/* Keeps the frame if `keep`, for its pixels or its statistics. */
void record_frame (Record *record, GgFrame *frame, gboolean keep);

/* Redraws the line with the figures since the last call. */
void say_status (GPtrArray *records);
void clear_status (void);

void say_backend (GgStream *stream);
void say_statistics (GgImage *image);
void say_damage (GgReplay *replay);
void say_summary (const Record *record);

/* The object is left open. (transfer full) */
JsonBuilder *begin_json_summary (GPtrArray *records);
