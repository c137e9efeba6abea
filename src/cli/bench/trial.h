/* Streams on feeds of random data, run to callbacks for a moment. */
#pragma once

#include "cli/bench/check.h"
#include "cli/bench/line.h"

/* Each round has new memory, whose placement moves a rate by a percent or two. */
#define N_ROUNDS 7
#define ROUND_SECONDS 0.2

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
