/* Baselines: plain loops of CUDA calls, with nothing of gpugrab's streams in them. */
#pragma once

#include "cli/bench/bench.h"

/* What follows each upload, on the same CUDA stream. */
typedef enum {
  STEP_NONE,
  STEP_KERNEL, /* gpugrab's Malvar kernel, and an event */
  STEP_NPP_DEMOSAIC,
  STEP_NPP_DEMOSAIC_16,
  STEP_NPP_COLOUR,
  STEP_NPP_TENSOR,
} Step;

typedef struct {
  guint width, height, n_buffers;
  Step step;
  gboolean is_pageable;
  gboolean downloads;  /* as much as it uploads: at the same time, or after it if `is_serial` */
  gboolean is_serial;  /* spins until each frame is done */
  gboolean times_step; /* one of NPP's, back to back on frames that are on the device already */
  double rate_hz;      /* of a serial loop; 0 is at once */
  double seconds;
} Bare;

typedef struct {
  double gigabytes_per_second, cpu_us;
  double median_us; /* of the step if it is timed, or of a serial loop's frames */
} BareFigures;

gboolean run_bare (const Bare *bare, BareFigures *figures, GError **error);

/* Bytes read and written in a second, in GB, by a copy within the device. */
gboolean measure_device_bandwidth (double *rate, GError **error);

/* Keeps the frame's slot, and so all later kernels of its stream, waiting for this long. */
gboolean hold_up_kernels (GgFrame *frame, gulong duration_us, GError **error);

gboolean get_free_device_bytes (gsize *bytes, GError **error);

/* NULL if there is no such GPU. (transfer full) */
char *get_gpu_name (void);

/* Matrix products, back to back on a thread of their own. */
typedef struct Load Load;
Load *start_load (GError **error);
void stop_load (Load *load);
