/* Streams on feeds of random data, run to callbacks for a moment. */
#pragma once

#include "cli/bench/check.h"

/* Each round has new memory, whose placement moves a rate by a percent or two. */
#define N_ROUNDS 7
#define ROUND_SECONDS 0.2

/* A feed and its stream. */
typedef struct {
  GgFeed *feed;
  GgStream *stream;
  GThread *producer;
} Line;

/* Set up as the command line says, for the GPU. */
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

/* Enough buffers that they do not stay in any cache. */
guint count_buffers (const Work *work);

typedef struct Trial Trial;
struct Trial {
  const Work *work;
  gboolean is_on_cpu, has_host_copy, checks_output;
  guint n_streams; /* 0 is one */

  /* In place of a feed: a camera, and the check of its frames, which count from `first_number`. */
  GgSource *camera;
  gboolean (*check) (const Trial *trial, GgFrame *frame, GError **error);
  guint64 first_number;

  /* The results. */
  double gigabytes_per_second, cpu_us;
  gboolean was_mapped;
};

gboolean run_trial (Trial *trial, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Line, clear_line)
