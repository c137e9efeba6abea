/* A stream on a feed of random data. */
#pragma once

#include "cli/bench/bench.h"

/* A feed and its stream. */
typedef struct {
  GgFeed *feed;
  GgStream *stream;
  GThread *producer;
} Line;

/* Set up as the command line says, for the GPU. */
GgStream *new_stream (GgSource *source, GgPipeline *pipeline, guint n_buffers);
Line new_line (const Work *work, guint n_buffers);
Line new_line_for (const Work *work, GgPipeline *pipeline, guint n_buffers);
void clear_line (Line *line);

/* Starts the stream, and fills its `n_buffers`. */
gboolean start_line (Line *line, const Work *work, guint n_buffers, GError **error);

/* Only fills them, for a stream that a rig has started. */
gboolean fill_line (Line *line, const Work *work, guint n_buffers, GError **error);

/* The next buffer, as it is. They give NULL and FALSE once the stream has ended. */
GgFeedBuffer *take_buffer (Line *line);
gboolean submit_buffer (Line *line);

/* The buffer from take_buffer() that the frame was made of. */
gconstpointer find_input (GgFrame *frame);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Line, clear_line)
