/* Streams on the backend under test, and frames whose bytes tell which frame they are. */
#pragma once

#include "support/harness.h"

/* With a host copy. */
GgStream *new_stream (GgSource *source, const char *pipeline);
gboolean set_pipeline (GgStream *stream, const char *name, const char *text);
GgFrame *next_frame (GgStream *stream);
const guint8 *host_pixels (GgFrame *frame);

guint64 counted (GgStream *stream, GgCounter counter);
guint64 count_all (GgStream *stream);

/* Byte i of frame n is (i + n) mod 251, as with the simulator's SimPattern=Counter. */
void fill_counter (guint8 *bytes, gsize size, guint64 number);
void require_counter (const guint8 *bytes, gsize size, guint64 number);

/* A Mono8 feed of such frames, and a stream on it. */
typedef struct {
  GgFeed *feed;
  GgStream *stream;
  guint64 n_submitted, n_wanted;
  GThread *producer;
} Line;

#define LINE_WIDTH 200
#define LINE_HEIGHT 50
#define LINE_BYTES ((gsize) LINE_WIDTH * LINE_HEIGHT)

Line new_line (const char *pipeline);
void start_line (Line *line);

/* FALSE once the stream has ended. */
gboolean submit_frame (Line *line);

/* Submits `count` frames from another thread, or fewer if the stream ends. */
void produce_frames (Line *line, guint64 count);
void join_producer (Line *line);
void clear_line (Line *line);

/* Pops a frame, and checks its id and its bytes. */
GgFrame *expect_frame (Line *line, guint64 id);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Line, clear_line)
