/* The benchmark's rows. Each measures gpugrab through its public API, and its baseline beside it.
 */
#pragma once

#include "cli/cli.h"

/* What goes through a feed. */
typedef struct {
  const char *format;
  guint width, height;
  const char *pipeline;
} Work;

typedef struct {
  double value, baseline;
} Figures;

/* A row that cannot run here fails with GG_ERROR_NO_GPU. `gpu` is a device index. */
typedef gboolean Measure (const Work *work, guint gpu, Figures *figures, GError **error);

/* In feeds.c. Rates are GB/s of input, and times are microseconds. */
Measure measure_link, measure_pageable_copy, measure_round_trip, measure_kernels, measure_cpu;

/* In cameras.c. */
Measure measure_simulator, measure_main_loop, measure_reconnect;
