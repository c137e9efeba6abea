/* The benchmark's rows. Each measures gpugrab through its public API, and its baseline beside it.
 */
#pragma once

#include "cli/bench/chains.h"
#include "cli/cli.h"

/* What goes through a stream. */
typedef struct {
  const char *format;
  guint width, height;
  const char *pipeline; /* "@NAME" is one of the files of pipeline-files.c */
  int variant;          /* as each row's function says */
  const NppStep *npp;   /* how NPP does the same, or NULL */
  const char *varies;   /* the row of which this is a neighbour, or NULL */
} Work;

/* From the command line. */
typedef struct {
  guint gpu;
  GgUpload upload;
  GgBackend backend; /* CUDA, but for the tests */
  gboolean has_timing, checks_output;
  const char *folder;
} Setup;

extern Setup bench_setup;

typedef struct {
  double value, baseline;
  double floor;          /* in microseconds, or 0 */
  char baseline_is[160]; /* where only the run can tell */
  char note[240];
  char flaw[160]; /* what was wrong with the output. The row fails, but its time is still told. */
} Figures;

/* A row that cannot run here fails with GG_ERROR_NO_GPU or GG_ERROR_UNSUPPORTED. */
typedef gboolean Measure (const Work *work, Figures *figures, GError **error);

/* rates.c: the variant of measure_cpu() is 1 for one core. */
Measure measure_link, measure_worst_link, measure_pageable, measure_round_trip,
    measure_small_frames, measure_streams, measure_cpu;

#define N_LINK_WORKS 4
extern const Work link_works[N_LINK_WORKS];

/* batch.c: a variant of 0 is at full rate, and 1 a set at a time, against a copy as well. */
Measure measure_batch;

/* grabber.c */
Measure measure_gentl;

/* kernels.c */
Measure measure_against_npp, measure_against_upload, measure_against_floor;

/* pipelines.c: the first is against NPP or the floor, and the last is of the everyday rows. */
Measure measure_pipeline, measure_neighbour, measure_geometric_mean;

/* latency.c: a variant of 1 is busy waiting. */
Measure measure_latency, measure_worst_latency, measure_guest, measure_flat;

/* resources.c: a variant of 1 is device memory, and 0 pinned. */
Measure measure_cpu_time, measure_idle, measure_first_frame, measure_memory;

/* disk.c */
Measure measure_recording, measure_recording_memory;

/* opening.c */
Measure measure_opening;

/* compression.c: a variant of 1 is against PNG, and 0 against Zstandard. */
Measure measure_kodak_ratio, measure_calendar_ratio, measure_compression_rate;

/* receivers.c: the variant of measure_direct() is the packet size, and that of
 * measure_last_packet() is 1 for busy waiting. */
Measure measure_direct, measure_merged, measure_last_packet, measure_wall;

/* view-soup.c: a variant of 1 is the CPU backend. */
Measure measure_view, measure_stalled_view;

/* links.c and faults.c */
Measure measure_gige, measure_rig, measure_rig_rate, measure_main_loop, measure_reconnect;

static inline GgFormat
get_format (const Work *work)
{
  return gg_format_parse (work->format, NULL);
}

static inline gsize
get_frame_bytes (const Work *work)
{
  return (gsize) work->width * work->height * (get_format (work) >> 16 & 0xFF) / 8;
}

static inline gboolean
is_packed (const Work *work)
{
  return (get_format (work) >> 16 & 0xFF) % 8 != 0;
}

/* `text` is such as "gamma=" or "demosaic=best". */
gboolean has_key (const Work *work, const char *text);

/* Data that no cache or compression can do anything with. */
void fill_randomly (guint8 *bytes, gsize size);

/* For rows whose baseline reads its frames in the way that the stream has chosen. */
void note_uploads (Figures *figures, guint n_mapped, guint n_turns);

/* Sorts the values. */
double find_quantile (double *values, guint count, double share);

/* Of all the process's threads. */
double get_cpu_seconds (void);
