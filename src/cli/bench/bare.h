/* Baselines: plain loops of CUDA calls, with nothing of gpugrab's streams in them. */
#pragma once

#include "cli/bench/bench.h"

/* Of a pipeline's row, on either side. */
#define N_WARMING_FRAMES 8
#define N_TIMED_FRAMES 40

/* What follows each upload, on the same CUDA stream. */
typedef enum {
  STEP_NONE,
  STEP_KERNEL, /* gpugrab's Malvar kernel, and an event */
  STEP_NPP,
} Step;

typedef struct {
  guint width, height, n_buffers;
  Step step;
  const Work *work; /* for STEP_NPP */
  gboolean is_pageable;
  gboolean is_mapped;  /* STEP_KERNEL reads the host's memory, and there is no upload */
  gboolean overlaps;   /* frames take turns on several CUDA streams */
  gboolean sleeps;     /* with `overlaps`: until each frame is done, while later ones go on */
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

/* The median time of one of the work's chains, on the terms of a stream at full rate: each frame
 * comes by DMA into one of `n_places`, while the one before it is worked on. */
gboolean time_npp (const Work *work, const NppStep *chain, guint n_places, double *time_us,
                   GError **error);

/* Bytes read and written in a second, in GB, by a copy within the device. */
gboolean measure_device_bandwidth (double *rate, GError **error);

/* The one of --gpu, for the calling thread. */
gboolean choose_gpu (GError **error);

/* Keeps the frame's slot, and so all later kernels of its stream, waiting for this long. */
gboolean hold_up_kernels (GgFrame *frame, gulong duration_us, GError **error);

gboolean get_free_device_bytes (gsize *bytes, GError **error);

/* NULL if there is no such GPU. (transfer full) */
char *get_gpu_name (void);

/* Copies of one size within the device. */
typedef struct Copier Copier;
Copier *new_copier (gsize size, GError **error);
gboolean copy_and_wait (Copier *copier, GError **error);
void free_copier (Copier *copier);

/* Matrix products, back to back on a thread of their own. */
typedef struct Load Load;
Load *start_load (GError **error);
void stop_load (Load *load);
